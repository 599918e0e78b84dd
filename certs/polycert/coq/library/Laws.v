(* Laws of kwise(n, k, p). Masses on 0..n with the binomial's moments up to k come from k-wise
   independent bits: draw the sum s, and then put s ones in places chosen uniformly. *)
From Polycert Require Export Moments Polynomials.
Open Scope R_scope.

(** * The uniform law on the strings of n bits with s ones *)

Fixpoint layer (n : nat) (s : R) (x : list bool) : R :=
  match n, x with
  | O, [] => 1
  | S m, true :: rest => s / (INR m + 1) * layer m (s - 1) rest
  | S m, false :: rest => (INR m + 1 - s) / (INR m + 1) * layer m s rest
  | _, _ => 0
  end.

Lemma layer_nonnegative n : forall s x, (0 <= s <= Z.of_nat n)%Z -> 0 <= layer n (IZR s) x.
Proof.
  induction n; intros s [|[] x] inside; cbn [layer]; try lra;
    assert (0 < / (INR n + 1)) by (apply Rinv_0_lt_compat; generalize (pos_INR n); lra).
  - destruct (Z.eq_dec s 0) as [->|]; [lra|]. rewrite <- minus_IZR.
    repeat apply Rmult_le_pos; [apply IZR_le; lia|lra|apply IHn; lia].
  - unfold Rdiv. rewrite INR_IZR_INZ at 1. rewrite <- plus_IZR, <- minus_IZR.
    destruct (Z.eq_dec (Z.of_nat n + 1 - s) 0) as [->|]; [lra|].
    repeat apply Rmult_le_pos; [apply IZR_le; lia|lra|apply IHn; lia].
Qed.

Lemma sum_factor n a f h : (forall x, h x = a * f x) -> sum_strings n h = a * sum_strings n f.
Proof. intros same. rewrite <- sum_scale. now apply sum_ext. Qed.

Lemma layer_mean n : forall s f, (0 <= s <= Z.of_nat n)%Z -> weighted n (layer n (IZR s)) f = f s.
Proof.
  induction n; intros s f inside; [replace s with 0%Z by lia; unfold weighted; simpl; ring|].
  transitivity (IZR s / (INR n + 1) * weighted n (layer n (IZR (s - 1))) (fun r => f (1 + r)%Z)
    + (INR n + 1 - IZR s) / (INR n + 1) * weighted n (layer n (IZR s)) f).
  { rewrite weighted_first_bit, minus_IZR. f_equal; apply sum_factor; intros; cbn [layer]; ring. }
  assert (positive := pos_INR n).
  destruct (Z.eq_dec s 0) as [->|]; [rewrite (IHn 0%Z f) by lia; field; lra|].
  rewrite (IHn (s - 1)%Z) by lia. replace (1 + (s - 1))%Z with s by lia.
  destruct (Z.eq_dec s (Z.of_nat n + 1)) as [->|].
  - rewrite plus_IZR, <- INR_IZR_INZ. field. lra.
  - rewrite IHn by lia. field. lra.
Qed.

Lemma fixed_at_most pattern : (fixed true pattern + fixed false pattern <= length pattern)%nat.
Proof. induction pattern as [|[[]|] others]; simpl; lia. Qed.

Definition layer_chance pattern s :=
  sum_strings (length pattern) (fun x => if matches pattern x then layer (length pattern) s x else 0).

Lemma layer_chance_first first pattern s : let n := INR (length pattern) + 1 in
  layer_chance (first :: pattern) s
  = match first with Some false => 0 | _ => s / n end * layer_chance pattern (s - 1)
  + match first with Some true => 0 | _ => (n - s) / n end * layer_chance pattern s.
Proof.
  unfold layer_chance. cbn [length sum_strings].
  f_equal; apply sum_factor; intros; destruct first as [[]|]; simpl; try destruct matches; ring.
Qed.

(* Drawing without replacement. *)
Lemma layer_pattern pattern : forall s, let n := INR (length pattern) in
  layer_chance pattern s * falling n (fixed true pattern + fixed false pattern)
  = falling s (fixed true pattern) * falling (n - s) (fixed false pattern).
Proof.
  induction pattern as [|first others IH]; intros s; [unfold layer_chance; simpl; ring|].
  rewrite layer_chance_first. cbn zeta in *. cbn [length]. rewrite S_INR.
  assert (few := le_INR _ _ (fixed_at_most others)). assert (positive := pos_INR (length others)).
  assert (one := IH (s - 1)). assert (zero := IH s). set (n := INR (length others)) in *.
  replace (n - (s - 1)) with (n + 1 - s) in one by ring.
  replace (n - s) with (n + 1 - s - 1) in zero by ring.
  set (a := fixed true others) in *. set (b := fixed false others) in *.
  assert (step : falling (n + 1) (S (a + b)) = (n + 1) * falling n (a + b))
    by (rewrite falling_first; do 2 f_equal; ring).
  destruct first as [[]|]; cbn [fixed eqb Nat.add]; fold a b; rewrite ?Nat.add_succ_r.
  - rewrite step, falling_first, (Rmult_assoc s), <- one. field. lra.
  - rewrite step, falling_first.
    transitivity ((n + 1 - s) * (layer_chance others s * falling n (a + b))); [field; lra|].
    rewrite zero. ring.
  - apply Rmult_eq_reg_r with (n + 1 - INR (a + b)); [|lra].
    rewrite Rmult_assoc. cbn [falling] in step. rewrite step.
    transitivity (s * (layer_chance others (s - 1) * falling n (a + b))
      + (n + 1 - s) * (layer_chance others s * falling n (a + b))); [field; lra|].
    rewrite one, zero.
    transitivity (falling s (S a) * falling (n + 1 - s) b + falling s a * falling (n + 1 - s) (S b)).
    + rewrite !falling_first. ring.
    + simpl. rewrite plus_INR. ring.
Qed.

Lemma falling_positive n j : (j <= n)%nat -> 0 < falling (INR n) j.
Proof.
  induction j; simpl; intros few; [lra|].
  apply Rmult_lt_0_compat; [apply IHj; lia|apply lt_INR in few; lra].
Qed.

(** * Integer weights on points of 0..n *)

Definition atoms := list (Z * bigZ).

Fixpoint weigh (l : atoms) (f : Z -> R) : R :=
  match l with [] => 0 | (s, w) :: others => real w * f s + weigh others f end.

Lemma weigh_linear l a f b g h : (forall s w, In (s, w) l -> h s = a * f s + b * g s) ->
  weigh l h = a * weigh l f + b * weigh l g.
Proof. induction l as [|[s w] l]; simpl; intros same; [|rewrite (same s w), IHl by eauto]; ring. Qed.

Lemma weigh_scale l a f h : (forall s w, In (s, w) l -> h s = a * f s) -> weigh l h = a * weigh l f.
Proof.
  intros same. rewrite (weigh_linear l a f 0 f); [ring|]. intros. erewrite same by eauto. ring.
Qed.

Lemma sum_weigh n l (f : Z -> list bool -> R) :
  sum_strings n (fun x => weigh l (fun s => f s x)) = weigh l (fun s => sum_strings n (f s)).
Proof.
  induction l as [|[s w] l]; simpl; [apply sum_zero|]. now rewrite sum_add, sum_scale, IHl.
Qed.

Definition total (l : atoms) : bigZ := fold_right (fun atom sum => snd atom + sum)%bigZ (big 0) l.
Definition tilted (factor : Z -> Z) (l : atoms) : atoms :=
  map (fun atom => (fst atom, big (factor (fst atom)) * snd atom)%bigZ) l.

Lemma total_weigh l : real (total l) = weigh l (fun _ => 1).
Proof. induction l as [|[s w] l]; cbn [total fold_right snd weigh]; to_reals; fold (total l) || idtac; lra. Qed.

Lemma tilted_weigh factor l f : weigh (tilted factor l) f = weigh l (fun s => IZR (factor s) * f s).
Proof. induction l as [|[s w] l IH]; simpl; rewrite ?IH; to_reals; ring. Qed.

(* The next [count] factorial moments are the binomial's. Each step multiplies both sides by b. *)
Fixpoint moments_agree (n a b : Z) (count : nat) (j : Z) (l : atoms) (wanted : bigZ) : bool :=
  match count with
  | O => true
  | S less => is_zero (total l + - wanted)%bigZ &&
      moments_agree n a b less (j + 1) (tilted (fun s => b * (s - j))%Z l) (big ((n - j) * a) * wanted)%bigZ
  end.

Lemma moments_agree_sound n a b : 0 < IZR b -> forall count j l wanted i,
  moments_agree n a b count j l wanted = true -> (i < count)%nat ->
  weigh l (fun s => falling (IZR s - IZR j) i)
  = real wanted * falling (IZR n - IZR j) i * (IZR a / IZR b) ^ i.
Proof.
  intros positive. induction count; intros j l wanted i accepted few; [lia|].
  apply andb_prop in accepted as [first%is_zero_sound later]. destruct i.
  - to_reals. rewrite total_weigh in first. simpl. lra.
  - apply IHcount with (i := i) in later; [|lia]. rewrite tilted_weigh in later.
    rewrite (weigh_scale l (IZR b) (fun s => falling (IZR s - IZR j) (S i))) in later.
    + apply Rmult_eq_reg_l with (IZR b); [|lra]. rewrite later, falling_first. to_reals.
      replace (IZR n - (IZR j + 1)) with (IZR n - IZR j - 1) by ring. simpl. field. lra.
    + intros. rewrite falling_first. to_reals.
      replace (IZR s - (IZR j + 1)) with (IZR s - IZR j - 1) by ring. ring.
Qed.

Lemma mixed_moments l n p scale order :
  (forall i, (i <= order)%nat -> weigh l (fun s => falling (IZR s) i) = scale * falling n i * p ^ i) ->
  forall b a, (a + b <= order)%nat ->
  weigh l (fun s => falling (IZR s) a * falling (n - IZR s) b)
  = scale * falling n (a + b) * p ^ a * (1 - p) ^ b.
Proof.
  intros plain. induction b; intros a few.
  - rewrite (weigh_scale l 1 (fun s => falling (IZR s) a)) by (intros; simpl; ring).
    rewrite plain, Nat.add_0_r by lia. ring.
  - rewrite (weigh_linear l (n - INR a - INR b) (fun s => falling (IZR s) a * falling (n - IZR s) b)
      (-1) (fun s => falling (IZR s) (S a) * falling (n - IZR s) b)) by (intros; simpl; ring).
    rewrite !IHb, Nat.add_succ_r by lia. simpl. rewrite plus_INR. ring.
Qed.

(** * The certificate: the masses are the weights over [scale] *)

(* A way to write the weights briefly, from fractions in lowest terms. Nothing rests on it. *)
Definition over (scale : bigZ) (masses : list (Z * bigZ * bigZ)) : atoms :=
  map (fun '(s, top, bottom) => (s, scale / bottom * top)%bigZ) masses.

Definition is_law (n k a b : Z) (scale : bigZ) (l : atoms) : bool :=
  (0 <=? n)%Z && (0 <? b)%Z && is_positive scale
  && forallb (fun atom => (0 <=? fst atom)%Z && (fst atom <=? n)%Z && nonnegative (snd atom)) l
  && moments_agree n a b (S (Z.to_nat (Z.min k n))) 0 l scale.

Definition has_atoms mu scale l := forall f, mean mu f * real scale = weigh l f.

Theorem law_exists n k a b scale l : is_law n k a b scale l = true ->
  exists mu, kwise (IZR n) (IZR k) (IZR a / IZR b) mu /\ has_atoms mu scale l.
Proof.
  unfold is_law. rewrite !andb_true_iff, forallb_forall.
  intros [[[[?%Z.leb_le positive%Z.ltb_lt%IZR_lt] ?%is_positive_sound] checked] moments].
  set (m := Z.to_nat n). assert (long : INR m = IZR n) by (rewrite INR_IZR_INZ; f_equal; lia).
  assert (valid : forall s w, In (s, w) l -> (0 <= s <= Z.of_nat m)%Z /\ 0 <= real w).
  { intros s w [[?%Z.leb_le ?%Z.leb_le]%andb_prop ?%nonnegative_sound]%checked%andb_prop.
    cbn [fst snd] in *. split; [lia|easy]. }
  exists {| size := m; mass x := / real scale * weigh l (fun s => layer m (IZR s) x) |}.
  repeat split; unfold has_atoms, chance, mean, weighted; cbn [size mass]; auto.
  - intros x. apply Rmult_le_pos; [now apply Rlt_le, Rinv_0_lt_compat|]. clear - valid.
    induction l as [|[s w] l IH]; simpl in *; [lra|]. destruct (valid s w) as [inside ?]; auto.
    generalize (layer_nonnegative _ _ x inside) (IH (fun s w later => valid s w (or_intror later))). nra.
  - intros pattern same few. rewrite INR_IZR_INZ in few. apply le_IZR in few.
    assert (fits := fixed_at_most pattern). assert (nonzero := falling_positive _ _ fits).
    rewrite same, long in nonzero.
    rewrite (sum_factor m (/ real scale)
      (fun x => weigh l (fun s => if matches pattern x then layer m (IZR s) x else 0))).
    2: { intros. destruct matches; [easy|]. rewrite (weigh_scale l 0 (fun _ => 1)); intros; ring. }
    rewrite sum_weigh, (weigh_scale l (/ falling (IZR n) (fixed true pattern + fixed false pattern))
      (fun s => falling (IZR s) (fixed true pattern) * falling (IZR n - IZR s) (fixed false pattern))).
    2: { intros. generalize (layer_pattern pattern (IZR s)). unfold layer_chance. cbn zeta.
         rewrite same, long. intros <-. field. lra. }
    rewrite (mixed_moments l _ (IZR a / IZR b) (real scale) (Z.to_nat (Z.min k n)));
      [field; lra| |lia].
    intros i ?. apply (moments_agree_sound _ _ _ positive) with (i := i) in moments; [|lia].
    rewrite Rminus_0_r in moments. rewrite <- moments, <- Rmult_1_l.
    apply weigh_scale. intros. now rewrite Rminus_0_r, Rmult_1_l.
  - intros f. rewrite (sum_factor m (/ real scale)
      (fun x => weigh l (fun s => layer m (IZR s) x * f (ones x)))).
    2: { intros. symmetry. erewrite (weigh_scale l (f (ones x))) by (intros; apply Rmult_comm). ring. }
    rewrite sum_weigh, (weigh_scale l 1 f); [field; lra|].
    intros s w [inside _]%valid. rewrite Rmult_1_l. now apply layer_mean.
Qed.

(** * The probability of an event *)

(* Whether top/bottom lies between low/v and high/v. *)
Definition lies_between (low high v : Z) (top bottom : bigZ) : bool :=
  (0 <? v)%Z && is_positive bottom && nonnegative (big v * top + - (big low * bottom))%bigZ
  && nonnegative (big high * bottom + - (big v * top))%bigZ.

Lemma lies_between_sound low high v top bottom x :
  lies_between low high v top bottom = true -> x * real bottom = real top ->
  IZR low / IZR v <= x <= IZR high / IZR v.
Proof.
  unfold lies_between. rewrite !andb_true_iff.
  intros [[[?%Z.ltb_lt%IZR_lt ?%is_positive_sound] ?%nonnegative_sound] ?%nonnegative_sound] exact.
  to_reals. rewrite <- exact in *.
  split; apply Rmult_le_reg_l with (IZR v * real bottom); try nra; field_simplify; lra.
Qed.

Definition decides (t : table) (s : Z) : bool := match t s s with None => false | _ => true end.
Definition selects (t : table) (s : Z) : Z := match t s s with Some true => 1 | _ => 0 end.

Lemma selects_sound t event s :
  describes t event -> decides t s = true -> indicator (event (IZR s)) = IZR (selects t s).
Proof.
  unfold decides, selects. intros known. destruct (t s s) as [b|] eqn:found; [|easy].
  rewrite (known _ _ _ s found) by lia. now destruct b.
Qed.

Theorem atoms_probability low high v scale l t event mu :
  has_atoms mu scale l -> describes t event ->
  forallb (fun atom => decides t (fst atom)) l
  && lies_between low high v (total (tilted (selects t) l)) scale = true ->
  IZR low / IZR v <= Pr mu event <= IZR high / IZR v.
Proof.
  intros means known [decided accepted]%andb_prop. apply (lies_between_sound _ _ _ _ _ _ accepted).
  rewrite Pr_mean, means, total_weigh, tilted_weigh, <- Rmult_1_l. apply weigh_scale.
  rewrite forallb_forall in decided. intros s w inside%decided.
  rewrite (selects_sound t event s known inside). ring.
Qed.

(** * Mixtures: between two laws, a probability takes every value *)

Lemma mixture n k p mu nu share : kwise n k p mu -> kwise n k p nu -> 0 <= share <= 1 ->
  exists rho, kwise n k p rho /\
  forall event, Pr rho event = share * Pr mu event + (1 - share) * Pr nu event.
Proof.
  intros (long & positive & patterns) (long' & positive' & patterns') ?.
  assert (same : size nu = size mu) by (apply INR_eq; lra).
  set (rho := {| size := size mu; mass x := share * mass mu x + (1 - share) * mass nu x |}).
  assert (mixed : forall event, chance rho event = share * chance mu event + (1 - share) * chance nu event).
  { intros. unfold chance. rewrite same, <- !sum_scale, <- sum_add.
    apply sum_ext. intros. simpl. destruct event; ring. }
  exists rho. repeat split; [easy| | |intros; apply mixed].
  - intros x. generalize (positive x) (positive' x). simpl. nra.
  - intros. rewrite mixed, patterns, patterns' by (rewrite ?same; easy). ring.
Qed.

Definition affine (f : R -> R) := forall x, f x = f 0 + x * (f 1 - f 0).

Theorem law_between n k p event f g : affine f -> affine g ->
  (exists mu, kwise n k p mu /\ f (Pr mu event) <= g (Pr mu event)) ->
  (exists mu, kwise n k p mu /\ f (Pr mu event) >= g (Pr mu event)) ->
  exists mu, kwise n k p mu /\ f (Pr mu event) = g (Pr mu event).
Proof.
  intros left right (mu & first & [below|?]) (nu & second & above); [|now exists mu].
  set (x := Pr mu event) in *. set (y := Pr nu event) in *.
  set (share := (f y - g y) / (f y - g y - (f x - g x))).
  assert (balanced : share * (f y - g y - (f x - g x)) = f y - g y) by (unfold share; field; lra).
  destruct (mixture _ _ _ _ _ share first second) as (rho & model & mixed); [nra|].
  exists rho. split; [easy|]. rewrite mixed, left, right. fold x y.
  rewrite (left x), (left y), (right x), (right y) in balanced. lra.
Qed.
