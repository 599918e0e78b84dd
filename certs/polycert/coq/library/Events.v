(* An event is about real numbers, so Coq cannot run it. A table stands in for it: a function that
   says whether the event holds, or fails, at all the integers from low to high. *)
From Polycert Require Export Constants.

Definition table := Z -> Z -> option bool.

Definition describes (t : table) (event : R -> bool) := forall low high b s,
  t low high = Some b -> (low <= s <= high)%Z -> event (IZR s) = b.

(** * One comparison: stretches on which it is constant *)

Definition no_stretch : table := fun _ _ => None.
Definition stretch (first last : Z) (b : bool) (others : table) : table := fun low high =>
  if ((first <=? low) && (high <=? last))%Z then Some b else others low high.

Lemma describes_none event : describes no_stretch event.
Proof. easy. Qed.

Lemma describes_stretch first last b others event :
  (forall x, IZR first <= x <= IZR last -> event x = b) -> describes others event ->
  describes (stretch first last b others) event.
Proof.
  intros constant rest low high c s found inside. unfold stretch in found.
  destruct (Z.leb_spec first low), (Z.leb_spec high last); simpl in found; eauto.
  injection found as <-. apply constant. split; apply IZR_le; lia.
Qed.

Lemma at_most_true a b : a <= b -> at_most a b = true.
Proof. unfold at_most. now destruct Rle_dec. Qed.
Lemma at_most_false a b : b < a -> at_most a b = false.
Proof. unfold at_most. destruct Rle_dec; auto; lra. Qed.
Lemma below_true a b : a < b -> below a b = true.
Proof. unfold below. now destruct Rlt_dec. Qed.
Lemma below_false a b : b <= a -> below a b = false.
Proof. unfold below. destruct Rlt_dec; auto; lra. Qed.
Lemma equal_true a b : a = b -> equal a b = true.
Proof. unfold equal. now destruct Req_EM_T. Qed.
Lemma equal_false a b : a <> b -> equal a b = false.
Proof. unfold equal. now destruct Req_EM_T. Qed.

(* From the value of a boolean comparison to a comparison of reals. *)
Ltac as_reals := first
  [ apply at_most_true | apply at_most_false | apply below_true | apply below_false
  | apply equal_true | apply equal_false ].

(** * Joining events *)

Definition constant (b : bool) : table := fun _ _ => Some b.
Definition opposite (t : table) : table := fun low high => option_map negb (t low high).
Definition both (t u : table) : table := fun low high =>
  match t low high, u low high with
  | Some false, _ | _, Some false => Some false
  | Some true, Some true => Some true
  | _, _ => None
  end.
Definition either (t u : table) : table := opposite (both (opposite t) (opposite u)).
Definition periodic (m : positive) (t : table) : table := fun low high =>
  if (low / Zpos m =? high / Zpos m)%Z then t (low mod Zpos m)%Z (high mod Zpos m)%Z else None.

Lemma describes_constant b : describes (constant b) (fun _ => b).
Proof. now intros ? ? ? ? [= ->]. Qed.

Lemma describes_not t f : describes t f -> describes (opposite t) (fun x => negb (f x)).
Proof.
  intros known low high b s found inside. unfold opposite in found.
  destruct (t low high) eqn:value; [|easy]. injection found as <-. f_equal. eauto.
Qed.

Lemma describes_and t u f g :
  describes t f -> describes u g -> describes (both t u) (fun x => f x && g x).
Proof.
  intros first second low high b s found inside. unfold both in found.
  assert (left := fun c known => first low high c s known inside).
  assert (right := fun c known => second low high c s known inside).
  destruct (t low high) as [[]|], (u low high) as [[]|]; inversion found;
    rewrite ?(left _ eq_refl), ?(right _ eq_refl); auto using andb_false_r.
Qed.

Lemma describes_or t u f g :
  describes t f -> describes u g -> describes (either t u) (fun x => f x || g x).
Proof.
  intros first%describes_not second%describes_not low high b s found inside.
  rewrite <- (describes_not _ _ (describes_and _ _ _ _ first second) low high b s found inside).
  now destruct f, g.
Qed.

Lemma describes_remainder m f t modulus : modulus = IZR (Zpos m) -> describes t f ->
  describes (periodic m t) (fun x => f (remainder x modulus)).
Proof.
  intros -> known low high b s found inside. unfold periodic in found.
  destruct (Z.eqb_spec (low / Zpos m) (high / Zpos m)); [|easy].
  rewrite remainder_IZR by easy. apply (known _ _ _ _ found).
  assert (low / Zpos m <= s / Zpos m <= high / Zpos m)%Z by (split; apply Z.div_le_mono; lia).
  rewrite !Z.mod_eq by easy. nia.
Qed.

(** * Halving a range until a test accepts each piece *)

Section Halving.
  Variable test : Z -> Z -> bool.
  Open Scope Z_scope.

  Fixpoint halving (fuel : nat) (low high : Z) : bool :=
    if high <? low then true else if test low high then true else
    match fuel with
    | O => false
    | S less =>
        let middle := Z.div2 (low + high) in
        if halving less low middle then halving less (middle + 1) high else false
    end.

  Definition throughout low high := halving (Z.to_nat (Z.log2 (high - low) + 2)) low high.

  Lemma throughout_piece low high s : throughout low high = true -> low <= s <= high ->
    exists first last, test first last = true /\ first <= s <= last.
  Proof.
    unfold throughout. generalize (Z.to_nat (Z.log2 (high - low) + 2)). intros fuel. revert low high.
    induction fuel; simpl; intros low high accepted inside;
      (destruct (Z.ltb_spec high low); [lia|]); destruct (test low high) eqn:?; eauto; try easy.
    set (middle := Z.div2 (low + high)) in *.
    destruct (halving fuel low middle) eqn:left; [|easy].
    destruct (Z_le_dec s middle); [apply (IHfuel _ _ left)|apply (IHfuel _ _ accepted)]; lia.
  Qed.
End Halving.

Definition always (t : table) (b : bool) := throughout (fun low high =>
  match t low high with Some c => eqb c b | None => false end).

Lemma always_sound t event b low high s : describes t event -> always t b low high = true ->
  (low <= s <= high)%Z -> event (IZR s) = b.
Proof.
  intros known accepted inside.
  destruct (throughout_piece _ _ _ _ accepted inside) as (first & last & found & ?).
  destruct (t first last) eqn:value; [|easy]. apply eqb_prop in found as <-. eauto.
Qed.
