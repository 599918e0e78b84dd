(* Claims about every integer of a range, and the values of binomials and factorials. *)
From Polycert Require Export Moments Polynomials.
Open Scope R_scope.

(** * Ranges *)

Definition on_range (P : R -> Prop) (a b : Z) := forall z, (a <= z <= b)%Z -> P (IZR z).

Lemma range_all a b (P : R -> Prop) low high : IZR a - 1 < low -> high < IZR b + 1 ->
  on_range P a b -> forall j, j = floor j /\ low <= j /\ j <= high -> P j.
Proof.
  intros ? ? all j (whole & ? & ?). unfold floor in whole. rewrite whole. apply all.
  assert (a - 1 < Int_part j < b + 1)%Z by (split; apply lt_IZR; to_reals; lra). lia.
Qed.

Lemma range_cut last next P a b : (last + 1 =? next)%Z = true ->
  on_range P a last -> on_range P next b -> on_range P a b.
Proof.
  intros ?%Z.eqb_eq left right z ?. destruct (Z_le_dec z last); [apply left|apply right]; lia.
Qed.

Lemma range_point (P : R -> Prop) a : P (IZR a) -> on_range P a a.
Proof. intros ? z ?. now replace z with a by lia. Qed.

Lemma range_block (P : R -> Prop) a b :
  (forall j, j = floor j -> IZR a <= j <= IZR b -> P j) -> on_range P a b.
Proof. intros all z [?%IZR_le ?%IZR_le]. apply all; now rewrite ?floor_IZR. Qed.

(** * Values *)

Lemma factorial_nat k : factorial (INR k) = INR (fact k).
Proof.
  unfold factorial. rewrite (Int_part_is (Z.of_nat k)), Nat2Z.id by (rewrite <- INR_IZR_INZ; lra).
  induction k; [easy|]. rewrite falling_first, fact_simpl, mult_INR, <- IHk.
  do 2 f_equal. rewrite S_INR. ring.
Qed.

Lemma binomial_nat n k : binomial n (INR k) = falling n k / INR (fact k).
Proof.
  unfold binomial. destruct Rlt_dec; [generalize (pos_INR k); lra|].
  now rewrite factorial_nat, (Int_part_is (Z.of_nat k)), Nat2Z.id by (rewrite <- INR_IZR_INZ; lra).
Qed.

(* C(n, k), if each of C(n, 0) to C(n, k) passes the test. *)
Fixpoint along_row (n : Z) (test : Z -> bigZ -> bool) (k : nat) : option (Z * bigZ) :=
  match k with
  | O => if test 0%Z (big 1) then Some (0%Z, big 1) else None
  | S less =>
      match along_row n test less with
      | None => None
      | Some (i, c) =>
          let product := (big (n - i) * c)%bigZ in
          let next := (product / big (i + 1))%bigZ in
          if is_zero (big (i + 1) * next + - product)%bigZ && test (i + 1)%Z next
          then Some ((i + 1)%Z, next) else None
      end
  end.

Lemma along_row_sound n test k : forall i c, along_row n test k = Some (i, c) ->
  i = Z.of_nat k /\ real c = binomial (IZR n) (INR k) /\
  forall j, (j <= k)%nat -> exists d, test (Z.of_nat j) d = true /\ real d = binomial (IZR n) (INR j).
Proof.
  induction k; cbn [along_row]; intros i c found.
  - destruct test eqn:passed; [|easy]. injection found as <- <-.
    assert (real (big 1) = binomial (IZR n) (INR 0)) by (rewrite real_big, binomial_nat; simpl; lra).
    repeat split; auto. intros j ->%Nat.le_0_r. eauto.
  - destruct (along_row n test k) as [[before d]|]; [|easy].
    destruct (IHk _ _ eq_refl) as (-> & value & earlier). cbv zeta in found.
    set (next := (_ / _)%bigZ) in found. clearbody next. destruct (_ && _) eqn:checked; [|easy].
    injection found as <- <-. apply andb_prop in checked as [exact%is_zero_sound passed].
    assert (real next = binomial (IZR n) (INR (S k))).
    { to_reals. rewrite <- INR_IZR_INZ, value, binomial_nat in exact. assert (0 <= INR k) by apply pos_INR.
      rewrite binomial_nat, fact_simpl, mult_INR, S_INR. cbn [falling].
      apply Rmult_eq_reg_l with (INR k + 1); [|lra].
      transitivity ((IZR n - INR k) * (falling (IZR n) k / INR (fact k))); [lra|].
      field. split; [apply INR_fact_neq_0|lra]. }
    repeat split; [lia|easy|]. intros j [?| ->]%Nat.le_succ_r; [auto|].
    exists next. now rewrite Nat2Z.inj_succ.
Qed.

Definition row_between (n a b low high : Z) : bool :=
  let (least, most) := (big low, big high) in
  let test i c := if (i <? a)%Z then true else nonnegative (c + - least)%bigZ && nonnegative (most + - c)%bigZ in
  (0 <=? a)%Z && if along_row n test (Z.to_nat b) then true else false.

Theorem binomials_between n a b low high top j : row_between n a b low high = true ->
  top = IZR n -> j = floor j -> IZR a <= j <= IZR b -> IZR low <= binomial top j <= IZR high.
Proof.
  unfold row_between, floor. intros [?%Z.leb_le accepted]%andb_prop -> -> [?%le_IZR ?%le_IZR].
  destruct along_row as [[i c]|] eqn:found; [|easy]. apply along_row_sound in found as (_ & _ & all).
  destruct (all (Z.to_nat (Int_part j))) as (d & passed & value); [lia|].
  rewrite INR_IZR_INZ, Z2Nat.id in * by lia. destruct (Z.ltb_spec (Int_part j) a); [lia|].
  apply andb_prop in passed as [?%nonnegative_sound ?%nonnegative_sound]. to_reals. lra.
Qed.

Theorem binomial_is n k v : row_between n k k v v = true ->
  forall x y, x = IZR n -> y = IZR k -> binomial x y = IZR v.
Proof.
  intros accepted x y top ->.
  apply (binomials_between _ _ _ _ _ x (IZR k)) in accepted; rewrite ?floor_IZR; lra.
Qed.

Fixpoint product_to (k : nat) : Z := match k with O => 1 | S less => Z.of_nat k * product_to less end.

Theorem factorial_is k v : (0 <=? k)%Z && (product_to (Z.to_nat k) =? v)%Z = true ->
  forall x, x = IZR k -> factorial x = IZR v.
Proof.
  intros [?%Z.leb_le <-%Z.eqb_eq]%andb_prop x ->. rewrite <- (Z2Nat.id k) at 1 by easy.
  rewrite <- INR_IZR_INZ, factorial_nat, INR_IZR_INZ. f_equal.
  induction (Z.to_nat k) as [|m IH]; [easy|]. cbn [product_to]. now rewrite fact_simpl, Nat2Z.inj_mul, IH.
Qed.
