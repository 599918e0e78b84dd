(* The values of functions at points where they are rational. *)
From Coq Require Export ZArith Lia Lra.
From Polycert Require Export Definitions.

Lemma Int_part_is z x : IZR z <= x < IZR z + 1 -> Int_part x = z.
Proof.
  intros bounds. unfold Int_part.
  rewrite <- (tech_up x (z + 1)); rewrite ?plus_IZR; lia || lra.
Qed.

Lemma floor_is z x : IZR z <= x -> x < IZR z + 1 -> floor x = IZR z.
Proof. intros. unfold floor. now rewrite (Int_part_is z). Qed.

Lemma floor_IZR z : floor (IZR z) = IZR z.
Proof. apply floor_is; lra. Qed.

Lemma floor_bounds x : floor x <= x < floor x + 1.
Proof. unfold floor. destruct (base_Int_part x). lra. Qed.

Lemma ceil_is z x : IZR z - 1 < x -> x <= IZR z -> ceil x = IZR z.
Proof. intros. unfold ceil. rewrite (floor_is (- z)); rewrite opp_IZR; lra. Qed.

Lemma remainder_IZR s m : (0 < m)%Z -> remainder (IZR s) (IZR m) = IZR (s mod m).
Proof.
  intros positive. destruct (Z.mod_pos_bound s m positive) as [low%IZR_le high%IZR_lt].
  assert (division := f_equal IZR (Z.div_mod s m ltac:(lia))).
  apply IZR_lt in positive.
  rewrite plus_IZR, mult_IZR in division.
  assert (IZR s / IZR m * IZR m = IZR s) by (field; lra).
  unfold remainder. rewrite (floor_is (s / m)); nra.
Qed.

Lemma sqrt_is x y : 0 <= y -> x = y * y -> sqrt x = y.
Proof. intros ? ->. now apply sqrt_square. Qed.

Lemma power_integer z a b : b = IZR z -> power a b = powerRZ a z.
Proof.
  intros ->. unfold power. rewrite floor_IZR, (Int_part_is z) by lra. now destruct Req_EM_T.
Qed.

Lemma power_integer_is z a b y : b = IZR z -> powerRZ a z = y -> power a b = y.
Proof. intros ? <-. now apply power_integer. Qed.

Lemma power_positive a b : 0 < a -> power a b = exp (b * ln a).
Proof.
  intros positive. unfold power. destruct Req_EM_T as [integer|_].
  - rewrite powerRZ_Rpower by assumption. now rewrite integer at 2.
  - destruct Req_EM_T; lra.
Qed.

Lemma power_of_zero a b : a = 0 -> 0 < b -> power a b = 0.
Proof.
  intros -> positive. unfold power, floor. destruct Req_EM_T as [integer|_].
  - rewrite integer in positive. apply lt_IZR in positive.
    destruct (Int_part b); try lia. apply pow_i. lia.
  - now destruct Req_EM_T.
Qed.

Lemma ln_powerRZ a z : 0 < a -> ln (powerRZ a z) = IZR z * ln a.
Proof. intros. rewrite powerRZ_Rpower by assumption. apply ln_exp. Qed.

(* a^(u/v) = y, because a^u = y^v. *)
Lemma power_is u v a b y :
  0 < a -> 0 < y -> 0 < IZR v -> b * IZR v = IZR u -> powerRZ a u = powerRZ y v -> power a b = y.
Proof.
  intros ? ? ? exponent same%(f_equal ln). rewrite !ln_powerRZ, <- exponent in same by assumption.
  rewrite power_positive, <- (exp_ln y) by assumption. f_equal. nra.
Qed.

Lemma log2_is z x : x = powerRZ 2 z -> log2 x = IZR z.
Proof. intros ->. unfold log2. rewrite ln_powerRZ by lra. field. generalize ln_lt_2. lra. Qed.

Lemma kwise_defined_at n k : (0 <=? n)%Z && (0 <=? k)%Z = true ->
  forall x y p, x = IZR n -> y = IZR k -> 0 <= p -> p <= 1 -> kwise_defined x y p.
Proof.
  intros [?%Z.leb_le%IZR_le ?%Z.leb_le%IZR_le]%andb_prop x y p -> -> ? ?.
  unfold kwise_defined. now rewrite !floor_IZR.
Qed.

Lemma same_model n k p x y z : x = n -> y = k -> z = p -> kwise n k p = kwise x y z.
Proof. now intros -> -> ->. Qed.

Lemma equal_by_both a b : a <= b /\ a >= b -> a = b.
Proof. lra. Qed.

(* Linear arithmetic over the rationals, by cases on abs, min, max and sgn. *)
Ltac rational :=
  cbv [powerRZ Pos.to_nat Pos.iter_op Nat.add];
  unfold Rabs, Rmin, Rmax, sgn;
  repeat match goal with
  | |- context [Rcase_abs ?x] =>
      lazymatch x with context [if _ then _ else _] => fail | _ => destruct (Rcase_abs x) end
  | |- context [Rle_dec ?x ?y] =>
      lazymatch constr:((x, y)) with
      | context [if _ then _ else _] => fail
      | _ => destruct (Rle_dec x y)
      end
  end;
  lra.
