(* Bounds for every law of kwise(n, k, p). A polynomial of degree at most k that is above an
   event's indicator at the integers of 0..n has a known mean, which bounds the probability. *)
From Polycert Require Export Moments Polynomials.
Open Scope R_scope.

(** * The mean of a polynomial, from its coefficients in the basis of falling powers *)

(* c0 + (x - j) (c1 + (x - j - 1) (c2 + ...)) *)
Fixpoint newton_value (q : list bigZ) (j : Z) (x : R) : R :=
  match q with [] => 0 | c :: rest => real c + (x - IZR j) * newton_value rest (j + 1) x end.

(* c + (x - a) q(x) in that basis, where gap = j - a. *)
Fixpoint newton_horner (c gap : bigZ) (q : list bigZ) : list bigZ :=
  match q with
  | [] => [c]
  | d :: rest => (c + gap * d)%bigZ :: newton_horner d (gap + big 1)%bigZ rest
  end.

Lemma newton_horner_value x q : forall c gap j,
  newton_value (newton_horner c gap q) j x = real c + (x - IZR j + real gap) * newton_value q j x.
Proof. induction q; intros; cbn [newton_horner newton_value]; rewrite ?IHq; to_reals; ring. Qed.

Fixpoint to_newton (shift : bigZ) (q : list bigZ) : list bigZ :=
  match q with [] => [] | c :: rest => newton_horner c shift (to_newton shift rest) end.

Lemma to_newton_value shift x q : newton_value (to_newton shift q) 0 x = value q (x + real shift).
Proof. induction q; simpl; rewrite ?newton_horner_value, ?IHq; ring. Qed.

(* The mean at p = a/b as a fraction, by Horner's rule on the factorial moments. *)
Fixpoint newton_mean (n a b : Z) (q : list bigZ) (j : Z) : bigZ * bigZ :=
  match q with
  | [] => (big 0, big 1)
  | c :: rest =>
      let (top, bottom) := newton_mean n a b rest (j + 1) in
      (c * (big b * bottom) + big ((n - j) * a) * top, big b * bottom)%bigZ
  end.

Lemma newton_mean_sound n k a b mu : 0 < IZR b -> kwise (IZR n) k (IZR a / IZR b) mu ->
  forall q j, INR (length q + j) <= k + 1 ->
  let (top, bottom) := newton_mean n a b q (Z.of_nat j) in
  0 < real bottom /\
  mean mu (fun s => falling (IZR s) j * newton_value q (Z.of_nat j) (IZR s))
  = falling (IZR n) j * (IZR a / IZR b) ^ j * (real top / real bottom).
Proof.
  intros positive model. induction q as [|c rest IH]; intros j degree;
    cbn [newton_mean newton_value length] in *.
  - to_reals. unfold mean. rewrite (weighted_scale _ _ 0 (fun _ => 1)); intros; lra.
  - specialize (IH (S j)). rewrite Nat2Z.inj_succ, Nat.add_succ_r in IH. unfold Z.succ in IH.
    destruct newton_mean as [top bottom]. destruct (IH degree) as [? higher].
    split; [to_reals; nra|]. rewrite plus_INR, S_INR in degree. generalize (pos_INR (length rest)).
    intros ?. assert (own := kwise_moment _ _ _ _ j model ltac:(lra)). unfold mean in *.
    erewrite (weighted_linear _ _ (real c) (fun s => falling (IZR s) j) 1).
    + rewrite own, higher. simpl. to_reals. rewrite INR_IZR_INZ. field. lra.
    + intros. simpl. rewrite INR_IZR_INZ. ring.
Qed.

(** * The certificate *)

(* The polynomial is q(x - centre) / scale. The runs part 0..n, each starting after the one before.
   On a [Raised] run it is at least 1; on a [Level] run it is at least 0, and the event fails. *)
Inductive run := Raised (last : Z) (hints : list hint) | Level (last : Z) (hints : list hint).
Record sandwich := { centre : Z; numerator : list bigZ; scale : bigZ; runs : list run }.

Fixpoint covers (t : table) (w : sandwich) (remaining : list run) (first n : Z) : bool :=
  let signs hints q last := nonnegative_at_integers hints q (first - centre w) (last - centre w) in
  match remaining with
  | [] => (n <? first)%Z
  | Raised last hints :: others =>
      signs hints (lowered (scale w) (numerator w)) last && covers t w others (last + 1) n
  | Level last hints :: others =>
      signs hints (numerator w) last && always t false first last && covers t w others (last + 1) n
  end.

Lemma covers_sound t event w n s : describes t event -> 0 < real (scale w) ->
  forall remaining first, covers t w remaining first n = true -> (first <= s <= n)%Z ->
  real (scale w) * indicator (event (IZR s)) <= value (numerator w) (IZR (s - centre w)).
Proof.
  intros known ?. induction remaining as [|[last hints|last hints] others IH]; cbn [covers];
    intros first accepted inside; [apply Z.ltb_lt in accepted; lia|..];
    apply andb_prop in accepted as [here later];
    (destruct (Z_le_dec s last); [|apply (IH _ later); lia]).
  - apply (at_integers_sound (s - centre w)) in here; [|lia].
    rewrite lowered_value in here. destruct event; simpl; lra.
  - apply andb_prop in here as [here outside].
    apply (at_integers_sound (s - centre w)) in here; [|lia].
    rewrite (always_sound _ _ _ _ _ s known outside) by lia. simpl. lra.
Qed.

(* Whether the sandwich shows that the probability is at most u/v, where p = a/b. *)
Definition bounds (n k a b u v : Z) (t : table) (w : sandwich) : bool :=
  let q := to_newton (big (- centre w)) (numerator w) in
  let (top, bottom) := newton_mean n a b q 0 in
  (0 <=? k)%Z && (0 <? b)%Z && (0 <? v)%Z && (Z.of_nat (length q) <=? k + 1)%Z
  && is_positive (scale w) && nonnegative (big u * (scale w * bottom) + - (big v * top))%bigZ
  && covers t w (runs w) 0 n.

Theorem upper_bound n k a b u v w t event mu :
  kwise (IZR n) (IZR k) (IZR a / IZR b) mu -> describes t event -> bounds n k a b u v t w = true ->
  0 <= Pr mu event <= IZR u / IZR v.
Proof.
  intros model known. unfold bounds. set (q := to_newton _ _).
  generalize (fun positive => newton_mean_sound n _ a b mu positive model q 0).
  change (Z.of_nat 0) with 0%Z. destruct newton_mean as [top bottom]. rewrite !andb_true_iff.
  intros exact [[[[[[_ ?%Z.ltb_lt%IZR_lt] ?%Z.ltb_lt%IZR_lt] degree%Z.leb_le%IZR_le]
    ?%is_positive_sound] small%nonnegative_sound] covered].
  destruct exact as [? exact]; [easy|rewrite Nat.add_0_r, INR_IZR_INZ; now to_reals|].
  split; [now apply Pr_nonnegative with (1 := model)|].
  assert (above : real (scale w) * Pr mu event <= 1 * 1 * (real top / real bottom)).
  { simpl in exact. rewrite <- exact, Pr_mean. unfold mean at 1.
    erewrite <- weighted_scale by reflexivity. apply mean_le with (1 := model). intros s inside.
    unfold q. rewrite to_newton_value, Rmult_1_l, real_big, <- plus_IZR.
    now apply (covers_sound t event w n s) with (3 := covered). }
  apply Rmult_le_reg_l with (real (scale w)); [easy|]. apply Rle_trans with (1 := above).
  apply Rmult_le_reg_l with (real bottom * IZR v); [nra|]. to_reals. field_simplify; lra.
Qed.

(* A lower bound is an upper bound on the opposite event. *)
Theorem lower_bound n k a b u v w t event mu :
  kwise (IZR n) (IZR k) (IZR a / IZR b) mu -> describes t event ->
  bounds n k a b (v - u) v (opposite t) w = true -> IZR u / IZR v <= Pr mu event <= 1.
Proof.
  intros model known%describes_not accepted.
  assert (bound := upper_bound _ _ _ _ _ _ _ _ _ _ model known accepted).
  unfold bounds in accepted. destruct newton_mean. rewrite !andb_true_iff in accepted.
  destruct accepted as [[[[[[?%Z.leb_le%IZR_le _] ?%Z.ltb_lt%IZR_lt] _] _] _] _].
  rewrite Pr_not with (1 := model) in bound by easy.
  replace (IZR (v - u) / IZR v) with (1 - IZR u / IZR v) in bound by (to_reals; field; lra). lra.
Qed.
