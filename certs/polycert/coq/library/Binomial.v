(* Full independence: it is a law of every kwise(n, k, p), and the only one if k >= n. *)
From Polycert Require Export Laws.
Open Scope R_scope.

(** * The product law *)

Fixpoint product (p : R) (x : list bool) : R :=
  match x with [] => 1 | bit :: rest => (if bit then p else 1 - p) * product p rest end.

Lemma product_pattern p pattern :
  sum_strings (length pattern) (fun x => if matches pattern x then product p x else 0)
  = p ^ fixed true pattern * (1 - p) ^ fixed false pattern.
Proof.
  induction pattern as [|first others IH]; [simpl; ring|].
  transitivity ((match first with Some false => 0 | _ => p end)
      * (p ^ fixed true others * (1 - p) ^ fixed false others)
    + (match first with Some true => 0 | _ => 1 - p end)
      * (p ^ fixed true others * (1 - p) ^ fixed false others)).
  - rewrite <- IH. cbn [length sum_strings].
    f_equal; apply sum_factor; intros; destruct first as [[]|]; simpl; try destruct matches; ring.
  - destruct first as [[]|]; simpl; ring.
Qed.

(* So no theorem about all the laws of a model is true for want of laws. *)
Theorem product_law n p : (0 <=? n)%Z = true -> 0 <= p <= 1 ->
  exists mu, forall k, kwise (IZR n) k p mu.
Proof.
  intros ?%Z.leb_le ?. exists {| size := Z.to_nat n; mass := product p |}.
  repeat split; unfold chance; cbn [size mass].
  - rewrite INR_IZR_INZ. f_equal. lia.
  - induction x as [|[] x]; simpl; nra.
  - intros pattern <- _. apply product_pattern.
Qed.

(** * The ratio of neighbouring masses *)

Fixpoint binomial_mass (n : nat) (p : R) (j : Z) : R :=
  match n with
  | O => indicator (0 =? j)%Z
  | S m => p * binomial_mass m p (j - 1) + (1 - p) * binomial_mass m p j
  end.

Lemma binomial_ratio p n : forall j,
  (IZR j + 1) * (1 - p) * binomial_mass n p (j + 1) = (INR n - IZR j) * p * binomial_mass n p j.
Proof.
  induction n; intros j; cbn [binomial_mass].
  - destruct (Z.eqb_spec 0 (j + 1)) as [edge%(f_equal IZR)|], (Z.eqb_spec 0 j) as [<-|];
      to_reals; simpl; try rewrite <- edge; lra.
  - generalize (f_equal (Rmult p) (IHn (j - 1)%Z)) (f_equal (Rmult (1 - p)) (IHn j)).
    rewrite Z.add_simpl_r, Z.sub_add, S_INR. to_reals. lra.
Qed.

Lemma independent_mass p n : forall total w j, independent n n p total w ->
  weighted n w (fun s => indicator (s =? j)%Z) = total * binomial_mass n p j.
Proof.
  induction n; intros total w j given.
  - specialize (given [] eq_refl (le_n _)). unfold weighted. simpl in *. rewrite given. ring.
  - rewrite weighted_first_bit, (IHn _ _ j (given_first false _ _ _ _ _ given)).
    rewrite (weighted_ext _ _ _ (fun s => indicator (s =? j - 1)%Z)).
    + rewrite (IHn _ _ _ (given_first true _ _ _ _ _ given)). simpl. ring.
    + intros s. destruct (Z.eqb_spec (1 + s) j), (Z.eqb_spec s (j - 1)); easy || lia.
Qed.

(** * Sums of masses, by halves, which keeps the products of big numbers few *)

(* Over a block of points, as multiples of its first mass, with the denominator [common]:
   the mass after the block, the sum of its masses, and the sum of those in the event. *)
Record block := { common : bigZ; next : bigZ; whole : bigZ; part : bigZ }.

Definition joined (x y : block) : block := {|
  common := common x * common y;
  next := next x * next y;
  whole := whole x * common y + next x * whole y;
  part := part x * common y + next x * part y |}%bigZ.

Section Blocks.
  Variables (n a b : Z) (t : table).

  Definition single (j : Z) : block :=
    let bottom := big ((j + 1) * (b - a)) in
    {| common := bottom; next := big ((n - j) * a); whole := bottom;
       part := big (selects t j) * bottom |}%bigZ.

  Fixpoint summed (count : positive) (j : Z) : block :=
    match count with
    | xH => single j
    | xO half => joined (summed half j) (summed half (j + Zpos half))
    | xI half => joined (single j) (joined (summed half (j + 1)) (summed half (j + 1 + Zpos half)))
    end.

  Variable mu : law.
  Let at_point j := mean mu (fun s => indicator (s =? j)%Z).
  Let inside j stop (f : Z -> R) := mean mu (fun s => indicator ((j <=? s) && (s <? stop))%Z * f s).
  Hypothesis ratio : forall j,
    at_point (j + 1) * IZR ((j + 1) * (b - a)) = IZR ((n - j) * a) * at_point j.

  Definition sums (x : block) (j stop : Z) := (j <= stop)%Z /\
    at_point stop * real (common x) = real (next x) * at_point j /\
    inside j stop (fun _ => 1) * real (common x) = real (whole x) * at_point j /\
    inside j stop (fun s => IZR (selects t s)) * real (common x) = real (part x) * at_point j.

  Lemma single_sums j : sums (single j) j (j + 1).
  Proof.
    assert (one : forall f, inside j (j + 1) f = f j * at_point j).
    { intros. apply weighted_scale. intros s.
      destruct (Z.leb_spec j s), (Z.ltb_spec s (j + 1)), (Z.eqb_spec s j) as [->|]; simpl; lia || ring. }
    unfold sums, single. cbn [common next whole part]. rewrite !one, real_mul, !real_big, ratio.
    repeat split; lia || ring.
  Qed.

  Lemma joined_sums x y j middle stop : sums x j middle -> sums y middle stop -> sums (joined x y) j stop.
  Proof.
    intros (? & step & whole_x & part_x) (? & next_y & whole_y & part_y).
    assert (halves : forall f, inside j stop f = 1 * inside j middle f + 1 * inside middle stop f).
    { intros. apply weighted_linear. intros s.
      destruct (Z.leb_spec j s), (Z.ltb_spec s stop), (Z.ltb_spec s middle), (Z.leb_spec middle s);
        simpl; lia || ring. }
    assert (onward : forall sum top, sum * real (common y) = top * at_point middle ->
      sum * real (common x) * real (common y) = top * (real (next x) * at_point j)).
    { intros sum top same%(f_equal (Rmult (real (common x)))). rewrite <- step. lra. }
    apply onward in next_y, whole_y, part_y.
    apply (f_equal (Rmult (real (common y)))) in whole_x, part_x.
    unfold sums, joined. cbn [common next whole part]. rewrite !halves. to_reals.
    repeat split; lia || lra.
  Qed.

  Lemma summed_sums count : forall j, sums (summed count j) j (j + Zpos count).
  Proof.
    induction count as [half IH|half IH|]; intros j; cbn [summed]; [| |apply single_sums].
    - replace (j + Zpos half~1)%Z with (j + 1 + Zpos half + Zpos half)%Z by lia.
      eauto using joined_sums, single_sums.
    - replace (j + Zpos half~0)%Z with (j + Zpos half + Zpos half)%Z by lia. eauto using joined_sums.
  Qed.
End Blocks.

Definition binomial_between (n k a b low high v : Z) (t : table) : bool :=
  let x := summed n a b t (Z.to_pos (n + 1)) 0 in
  (n <=? k)%Z && (0 <? b)%Z && is_positive (common x) && lies_between low high v (part x) (whole x)
  && throughout (fun first last => (first =? last)%Z && decides t first) 0 n.

Theorem binomial_probability n k a b low high v t event mu :
  kwise (IZR n) (IZR k) (IZR a / IZR b) mu -> describes t event ->
  binomial_between n k a b low high v t = true ->
  IZR low / IZR v <= Pr mu event <= IZR high / IZR v.
Proof.
  intros model known. unfold binomial_between. rewrite !andb_true_iff.
  intros [[[[full%Z.leb_le ?%Z.ltb_lt%IZR_lt] ?%is_positive_sound] accepted] decided].
  apply (lies_between_sound _ _ _ _ _ _ accepted). assert (long := kwise_size _ _ _ _ model).
  assert (given := kwise_independent _ _ _ _ (size mu) model).
  rewrite INR_IZR_INZ, long in given. specialize (given (IZR_le _ _ full)).
  assert (same : forall f g, (forall s, (0 <= s <= n)%Z -> f s = g s) ->
    mean mu (fun s => indicator ((0 <=? s) && (s <? 0 + Zpos (Z.to_pos (n + 1))))%Z * f s) = mean mu g).
  { intros f g agree. apply sum_ext. intros x ?. generalize (ones_range x). intros ?.
    rewrite (proj2 (Z.leb_le _ _)), (proj2 (Z.ltb_lt _ _)), agree by lia. simpl. ring. }
  destruct (summed_sums n a b t mu) with (count := Z.to_pos (n + 1)) (j := 0%Z) as (_ & _ & all & some).
  { intros j. unfold mean. rewrite !(independent_mass _ _ _ _ _ given).
    generalize (f_equal (Rmult (IZR b)) (binomial_ratio (IZR a / IZR b) (size mu) j)).
    rewrite INR_IZR_INZ, long. to_reals. intros ratio.
    etransitivity; [|etransitivity; [exact ratio|]]; field; lra. }
  rewrite (same _ (fun _ => 1)), (mean_one _ _ _ _ model) in all by (easy || apply IZR_le; lia).
  rewrite (same _ (fun s => indicator (event (IZR s)))), <- Pr_mean in some.
  - set (x := summed _ _ _ _ _ _) in *. apply Rmult_eq_reg_r with (real (common x)); [|lra].
    rewrite Rmult_1_l in all. rewrite all at 2. apply (f_equal (Rmult (real (whole x)))) in some. lra.
  - intros s inside. destruct (throughout_piece _ _ _ _ decided inside)
      as (first & last & [->%Z.eqb_eq ?]%andb_prop & ?).
    replace s with last by lia. symmetry. now apply selects_sound.
Qed.
