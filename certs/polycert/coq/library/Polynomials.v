(* Polynomials with big integers for coefficients, lowest first, and a test of their sign at all
   the integers of a range. *)
From Bignums Require Export BigZ.
From Polycert Require Export Events.
Open Scope R_scope.

(** * Big integers as reals *)

Definition real (a : bigZ) : R := IZR (BigZ.to_Z a).
Notation big := BigZ.of_Z.

Lemma real_add a b : real (a + b)%bigZ = real a + real b.
Proof. unfold real. now rewrite BigZ.spec_add, plus_IZR. Qed.
Lemma real_mul a b : real (a * b)%bigZ = real a * real b.
Proof. unfold real. now rewrite BigZ.spec_mul, mult_IZR. Qed.
Lemma real_opp a : real (- a)%bigZ = - real a.
Proof. unfold real. now rewrite BigZ.spec_opp, opp_IZR. Qed.
Lemma real_big z : real (big z) = IZR z.
Proof. unfold real. now rewrite BigZ.spec_of_Z. Qed.

Ltac to_reals :=
  repeat rewrite ?real_add, ?real_mul, ?real_opp, ?real_big, ?plus_IZR, ?minus_IZR, ?mult_IZR, ?opp_IZR in *.

Definition nonnegative (a : bigZ) : bool :=
  match BigZ.compare a (big 0) with Lt => false | _ => true end.
Definition is_zero (a : bigZ) : bool := nonnegative a && nonnegative (- a)%bigZ.
Definition is_positive (a : bigZ) : bool := nonnegative (a + big (-1))%bigZ.

Lemma nonnegative_sound a : nonnegative a = true -> 0 <= real a.
Proof.
  unfold nonnegative. rewrite BigZ.spec_compare, BigZ.spec_of_Z.
  destruct (Z.compare_spec (BigZ.to_Z a) 0); try easy; intros; apply IZR_le; lia.
Qed.

Lemma is_zero_sound a : is_zero a = true -> real a = 0.
Proof. intros [?%nonnegative_sound ?%nonnegative_sound]%andb_prop. to_reals. lra. Qed.

Lemma is_positive_sound a : is_positive a = true -> 0 < real a.
Proof. intros ?%nonnegative_sound. to_reals. lra. Qed.

(** * Arithmetic *)

Fixpoint value (q : list bigZ) (x : R) : R :=
  match q with [] => 0 | c :: rest => real c + x * value rest x end.

(* c + (x + a) q(x) *)
Fixpoint horner (c a : bigZ) (q : list bigZ) : list bigZ :=
  match q with [] => [c] | d :: rest => (c + a * d)%bigZ :: horner d a rest end.

Lemma horner_value a x q : forall c, value (horner c a q) x = real c + (x + real a) * value q x.
Proof. induction q; intros; simpl; rewrite ?IHq; to_reals; ring. Qed.

Fixpoint shifted (a : bigZ) (q : list bigZ) : list bigZ :=
  match q with [] => [] | c :: rest => horner c a (shifted a rest) end.

Lemma shifted_value a x q : value (shifted a q) x = value q (x + real a).
Proof. induction q; simpl; rewrite ?horner_value, ?IHq; ring. Qed.

(* The remainder and the quotient on division by x - a. *)
Fixpoint divided (a : bigZ) (q : list bigZ) : bigZ * list bigZ :=
  match q with
  | [] => (big 0, [])
  | [c] => (c, [])
  | c :: rest => let (r, quotient) := divided a rest in ((c + a * r)%bigZ, r :: quotient)
  end.

Lemma divided_value a x q :
  value q x = real (fst (divided a q)) + (x - real a) * value (snd (divided a q)) x.
Proof.
  induction q as [|c rest IH]; cbn [divided]; [cbn [value fst snd]; to_reals; ring|].
  destruct rest; [simpl; ring|]. destruct (divided a (_ :: rest)).
  cbn [value fst snd] in *. rewrite IH. to_reals. ring.
Qed.

Lemma opposite_value x q : value (map BigZ.opp q) x = - value q x.
Proof. induction q; simpl; rewrite ?IHq; to_reals; ring. Qed.

Definition lowered (d : bigZ) (q : list bigZ) : list bigZ := (hd (big 0) q + - d)%bigZ :: tl q.

Lemma lowered_value d x q : value (lowered d q) x = value q x - real d.
Proof. destruct q; cbn [lowered value hd tl]; to_reals; ring. Qed.

(* A way to write a polynomial briefly. Nothing rests on it. *)
Definition with_roots (roots : list Z) (cofactor : list bigZ) : list bigZ :=
  fold_left (fun q root => horner (big 0) (big (- root)) q) roots cofactor.

(** * Signs on an interval *)

Lemma coefficients_sound x q : forallb nonnegative q = true -> 0 <= x -> 0 <= value q x.
Proof.
  induction q; simpl; intros accepted ?; [lra|].
  apply andb_prop in accepted as [?%nonnegative_sound ?%IHq]; auto. nra.
Qed.

(* (1 + u)^d q(width / (1 + u)), whose coefficients have the signs of Bernstein's on [0, width]. *)
Fixpoint bernstein (width scale : bigZ) (q sofar : list bigZ) : list bigZ :=
  match q with
  | [] => sofar
  | c :: rest => bernstein width (scale * width)%bigZ rest (horner (scale * c)%bigZ (big 1) sofar)
  end.

Lemma bernstein_value width x u q : real width = x * (u + 1) -> forall scale sofar,
  value (bernstein width scale q sofar) u * (u + 1)
  = (u + 1) ^ length q * ((u + 1) * value sofar u + real scale * value q x).
Proof.
  intros wide. induction q; intros; cbn [bernstein length value pow];
    rewrite ?IHq, ?horner_value; to_reals; rewrite ?wide; ring.
Qed.

Definition nonnegative_between (q : list bigZ) (low high : Z) : bool :=
  let moved := shifted (big low) q in
  if forallb nonnegative moved then true
  else if nonnegative (hd (big 0) moved)
  then forallb nonnegative (bernstein (big (high - low)) (big 1) moved [])
  else false.

Lemma between_sound q low high x :
  nonnegative_between q low high = true -> IZR low <= x <= IZR high -> 0 <= value q x.
Proof.
  unfold nonnegative_between. intros accepted inside.
  replace x with (x - IZR low + real (big low)) by (to_reals; ring).
  rewrite <- shifted_value. set (moved := shifted _ q) in *.
  destruct (forallb nonnegative moved) eqn:plain; [apply coefficients_sound; auto; lra|].
  destruct (nonnegative (hd (big 0) moved)) eqn:start; [apply nonnegative_sound in start|easy].
  destruct (Req_dec x (IZR low)) as [->|]; [destruct moved; cbn [value hd] in *; lra|].
  set (u := (IZR high - x) / (x - IZR low)).
  assert (0 <= u) by (apply Rmult_le_pos; [|apply Rlt_le, Rinv_0_lt_compat]; lra).
  apply (coefficients_sound u) in accepted; auto.
  assert (wide : real (big (high - low)) = (x - IZR low) * (u + 1))
    by (unfold u; to_reals; field; lra).
  assert (identity := bernstein_value _ _ _ moved wide (big 1) []).
  change (value [] u) with 0 in identity. rewrite real_big in identity.
  apply Rmult_le_reg_l with ((u + 1) ^ length moved); [apply pow_lt; lra|nra].
Qed.

(** * Signs at integers. A sandwich dips below 0 between its roots, so those are divided out. *)

(* Roots at two neighbouring integers, at the low end of the range, or at its high end. *)
Inductive hint := Pair (a : Z) | Low | High.

Fixpoint nonnegative_at_integers (hints : list hint) (q : list bigZ) (low high : Z) : bool :=
  match hints with
  | [] => throughout (nonnegative_between q) low high
  | Pair a :: others =>
      let (r, once) := divided (big a) q in
      let (r', twice) := divided (big (a + 1)) once in
      if nonnegative r && is_zero r' then nonnegative_at_integers others twice low high else false
  | Low :: others =>
      let (r, once) := divided (big low) q in
      if nonnegative r then nonnegative_at_integers others once (low + 1) high else false
  | High :: others =>
      let (r, once) := divided (big high) q in
      if nonnegative r then nonnegative_at_integers others (map BigZ.opp once) low (high - 1)
      else false
  end.

Lemma neighbours s a : 0 <= (IZR s - IZR a) * (IZR s - (IZR a + 1)).
Proof.
  destruct (Z_le_dec s a) as [?%IZR_le|]; [nra|].
  assert (IZR (a + 1) <= IZR s) by (apply IZR_le; lia). to_reals. nra.
Qed.

Theorem at_integers_sound s hints : forall q low high,
  nonnegative_at_integers hints q low high = true -> (low <= s <= high)%Z -> 0 <= value q (IZR s).
Proof.
  induction hints as [|[a| |] others IH]; cbn [nonnegative_at_integers];
    intros q low high accepted inside.
  - destruct (throughout_piece _ _ _ _ accepted inside) as (first & last & piece & ? & ?).
    apply (between_sound _ _ _ _ piece). now split; apply IZR_le.
  - rewrite (divided_value (big a)). destruct (divided _ q) as [r once]. cbn [fst snd].
    rewrite (divided_value (big (a + 1)) _ once). destruct (divided _ once) as [r' twice].
    destruct (_ && _) eqn:roots; [|easy]. cbn [fst snd].
    apply andb_prop in roots as [?%nonnegative_sound ->%is_zero_sound].
    generalize (Rmult_le_pos _ _ (neighbours s a) (IH _ _ _ accepted inside)). to_reals. lra.
  - rewrite (divided_value (big low)). destruct divided as [r once]. cbn [fst snd].
    destruct (nonnegative r) eqn:root; [apply nonnegative_sound in root|easy]. to_reals.
    destruct (Z.eq_dec s low) as [->|]; [lra|].
    apply IH in accepted; [|lia]. destruct inside as [?%IZR_le _]. nra.
  - rewrite (divided_value (big high)). destruct divided as [r once]. cbn [fst snd].
    destruct (nonnegative r) eqn:root; [apply nonnegative_sound in root|easy]. to_reals.
    destruct (Z.eq_dec s high) as [->|]; [lra|].
    apply IH in accepted; [|lia]. rewrite opposite_value in accepted.
    destruct inside as [_ ?%IZR_le]. nra.
Qed.
