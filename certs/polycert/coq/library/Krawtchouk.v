(* The Krawtchouk bound, for every n and k: if any 2m of n fair bits are independent, then
   P[|2S - n| >= T] <= m! (n / (T^2 - 3 (m - 1) n))^m, once T^2 >= 4 (m - 1) n.
   It is Markov's inequality for the square of the Krawtchouk polynomial of degree m. *)
From Polycert Require Export Binomial.
Open Scope R_scope.

(* At a sum x of n signs, j! times the sum of all products of j distinct signs. *)
Fixpoint krawtchouk (n : R) (j : nat) (x : R) : R :=
  match j with
  | O => 1
  | S i =>
      match i with
      | O => x
      | S h => x * krawtchouk n i x - (INR h + 1) * (n - INR h) * krawtchouk n h x
      end
  end.

Lemma recurrence n j x : krawtchouk n (S j) x
  = x * krawtchouk n j x - INR j * (n - INR j + 1) * krawtchouk n (pred j) x.
Proof. destruct j; [simpl; ring|]. rewrite S_INR. cbn [krawtchouk pred]. ring. Qed.

Lemma two_steps (P : nat -> Prop) :
  P O -> (forall j, P (pred j) -> P j -> P (S j)) -> forall j, P j.
Proof. intros start step j. enough (P (pred j) /\ P j) by easy. induction j; simpl; intuition. Qed.

Lemma mirrored n x j : krawtchouk n j (- x) = (-1) ^ j * krawtchouk n j x.
Proof.
  induction j as [|j before last] using two_steps; [simpl; ring|].
  rewrite !recurrence, before, last. destruct j; cbn [pred pow INR]; ring.
Qed.

Lemma one_more_sign n x sign j : sign = 1 \/ sign = -1 ->
  krawtchouk (n + 1) j (x + sign) = krawtchouk n j x + sign * INR j * krawtchouk n (pred j) x.
Proof.
  intros unit. induction j as [|j before last] using two_steps; [simpl; ring|].
  rewrite !recurrence, before, last. destruct j; cbn [pred]; [simpl; ring|].
  rewrite !recurrence, !S_INR. destruct unit as [-> | ->]; ring.
Qed.

(** * Its mean square *)

Definition square (n : R) (m : nat) (s : Z) : R := krawtchouk n m (2 * IZR s - n) ^ 2.

Lemma two_terms n m : 0 <= n -> n ^ S m + (INR m + 1) * n ^ m <= (n + 1) ^ S m.
Proof.
  intros positive. induction m; [simpl; lra|]. rewrite S_INR. cbn [pow] in *.
  generalize (Rmult_le_pos _ _ (pos_INR m) (pow_le n m positive)) (pow_le n m positive). nra.
Qed.

Lemma independent_square n : forall m,
  weighted n (product (1 / 2)) (square (INR n) m) <= INR (fact m) * INR n ^ m.
Proof.
  induction n; intros m.
  - assert (vanishes : forall j, krawtchouk 0 (S j) 0 = 0).
    { induction j as [|j before _] using two_steps; [easy|]. rewrite recurrence.
      destruct j; cbn [pred] in *; [simpl|rewrite before]; ring. }
    unfold weighted, square. cbn [sum_strings ones product INR]. replace (2 * 0 - 0) with 0 by ring.
    destruct m; [|rewrite vanishes]; simpl; lra.
  - replace (weighted _ _ _) with (weighted n (product (1 / 2)) (square (INR n) m)
      + INR m ^ 2 * weighted n (product (1 / 2)) (square (INR n) (pred m))).
    + generalize (IHn m) (IHn (pred m)). destruct m; cbn [pred]; [simpl; lra|].
      rewrite fact_simpl, mult_INR, !S_INR. intros same lower.
      assert (positive := pos_INR m). assert (0 <= (INR m + 1) * INR (fact m)) as factor
        by (apply Rmult_le_pos; [lra|apply pos_INR]).
      generalize (Rmult_le_compat_l _ _ _ factor (two_terms _ m (pos_INR n)))
        (Rmult_le_compat_l _ _ _ (pow2_ge_0 (INR m + 1)) lower). lra.
    + rewrite weighted_first_bit. unfold weighted. rewrite <- sum_scale, <- !sum_add.
      apply sum_ext. intros x _. unfold square. rewrite S_INR, plus_IZR. cbn [product].
      set (sum := 2 * IZR (ones x) - INR n).
      replace (2 * (1 + _) - _) with (sum + 1) by (unfold sum; ring).
      replace (2 * _ - (_ + 1)) with (sum + -1) by (unfold sum; ring).
      rewrite !one_more_sign by lra. field.
Qed.

Section SameMean.
  Variables (n k p : R) (mu nu : law).
  Hypotheses (first : kwise n k p mu) (second : kwise n k p nu).

  (* As far as means can tell, f has degree at most d. *)
  Let low (d : nat) (f : Z -> R) := forall j, INR (j + d) <= k ->
    mean mu (fun s => falling (IZR s) j * f s) = mean nu (fun s => falling (IZR s) j * f s).

  Lemma low_one : low 0 (fun _ => 1).
  Proof.
    intros j few. rewrite Nat.add_0_r in few. unfold mean.
    rewrite !(weighted_ext _ _ _ _ (fun s => Rmult_1_r (falling (IZR s) j))).
    fold (mean mu) (mean nu). now rewrite !(kwise_moment n k p).
  Qed.

  Lemma low_krawtchouk d f m : low d f -> low (m + d) (fun s => krawtchouk n m (2 * IZR s - n) * f s).
  Proof.
    intros given. induction m as [|m before last] using two_steps; intros j few.
    - specialize (given j few). unfold mean in *.
      etransitivity; [|etransitivity; [exact given|]]; apply weighted_ext; intros; simpl; ring.
    - pose (term i h s := falling (IZR s) i * (krawtchouk n h (2 * IZR s - n) * f s)).
      assert (parts : forall rho, mean rho (term j (S m)) =
        1 * (2 * mean rho (term (S j) m) + (2 * INR j - n) * mean rho (term j m))
        + - (INR m * (n - INR m + 1)) * mean rho (term j (pred m))).
      { intros. unfold mean. erewrite <- (weighted_linear _ _ 2) by reflexivity.
        apply weighted_linear. intros. unfold term. rewrite recurrence. simpl. ring. }
      change (mean mu (term j (S m)) = mean nu (term j (S m))). rewrite !parts. unfold term.
      now rewrite before, !last by (apply Rle_trans with (2 := few), le_INR; lia).
  Qed.

  Lemma same_mean_square m : 2 * INR m <= k -> mean mu (square n m) = mean nu (square n m).
  Proof.
    intros few. generalize (low_krawtchouk _ _ m (low_krawtchouk _ _ m low_one) O).
    rewrite !plus_INR. intros same. specialize (same ltac:(simpl; lra)).
    etransitivity; [|etransitivity; [exact same|]]; apply weighted_ext; intros; unfold square; simpl; ring.
  Qed.
End SameMean.

Lemma mean_square n k m mu : kwise n k (1 / 2) mu -> 2 * INR m <= k ->
  mean mu (square n m) <= INR (fact m) * n ^ m.
Proof.
  intros model few. assert (long := proj1 model).
  rewrite (same_mean_square n k (1 / 2) mu {| size := size mu; mass := product (1 / 2) |}); auto.
  - rewrite <- long. apply independent_square.
  - repeat split; unfold chance; cbn [size mass]; auto.
    + induction x as [|[] x]; simpl; lra.
    + intros pattern <- _. apply product_pattern.
Qed.

(** * Its growth beyond its roots *)

Lemma growth n m r a x : 0 <= n -> 0 < r -> (INR m - 1) * n <= a -> 0 <= a -> r * r + a <= x * r ->
  r ^ m <= krawtchouk n m x.
Proof.
  intros ? ? small ? far.
  enough (steps : forall j, (j < m)%nat ->
    r ^ j <= krawtchouk n j x /\ r * krawtchouk n j x <= krawtchouk n (S j) x).
  { destruct m; [simpl; lra|]. destruct (steps m); auto. cbn [pow]. nra. }
  induction j; intros few; [simpl; split; nra|]. destruct IHj as [large ratio]; [lia|].
  split; [cbn [pow]; nra|]. rewrite (recurrence n (S j)). cbn [pred].
  assert (0 < r ^ j) by now apply pow_lt. apply le_INR in few. rewrite !S_INR in *.
  assert (0 <= INR j) by apply pos_INR. set (c := (INR j + 1) * _). assert (c <= a) by (unfold c; nra).
  set (u := krawtchouk n j x) in *. set (v := krawtchouk n (S j) x) in *.
  assert (0 <= r * u) by nra. assert (c * (r * u) <= a * v) by nra.
  apply Rmult_le_reg_l with r; nra.
Qed.

Lemma outside n m t x : 0 <= n -> 0 < t -> 4 * (INR (S m) - 1) * n <= t ^ 2 -> t <= Rabs x ->
  (t ^ 2 - 3 * (INR (S m) - 1) * n) ^ S m <= krawtchouk n (S m) x ^ 2.
Proof.
  intros ? ? wide far. set (a := (INR (S m) - 1) * n).
  assert (0 <= a) by (unfold a; rewrite S_INR; generalize (pos_INR m); nra).
  assert (room : 0 <= t ^ 2 - 4 * a) by (unfold a; lra).
  generalize (sqrt_sqrt _ room) (sqrt_pos (t ^ 2 - 4 * a)). generalize (sqrt (t ^ 2 - 4 * a)).
  intros root squared ?. set (r := (t + root) / 2). assert (root <= t) by nra.
  assert (large : r ^ S m <= krawtchouk n (S m) (Rabs x))
    by (apply (growth _ _ _ a); unfold r; try easy; try apply Rle_refl; nra).
  replace (krawtchouk n (S m) x ^ 2) with (krawtchouk n (S m) (Rabs x) ^ 2).
  - apply Rle_trans with ((r * r) ^ S m).
    + apply pow_incr. rewrite Rmult_assoc. fold a. unfold r. split; nra.
    + rewrite Rpow_mult_distr. assert (0 <= r ^ S m) by (apply pow_le; unfold r; lra). nra.
  - unfold Rabs. destruct Rcase_abs; [|easy].
    rewrite mirrored, Rpow_mult_distr, <- pow_mult, Nat.mul_comm, pow_1_even. ring.
Qed.

Theorem krawtchouk_bound n k m t mu :
  kwise n k (1 / 2) mu -> 2 * INR m <= k -> 0 < t -> 4 * (INR m - 1) * n <= t ^ 2 ->
  Pr mu (fun s => Rabs (2 * s - n) >=? t) <= INR (fact m) * (n / (t ^ 2 - 3 * (INR m - 1) * n)) ^ m.
Proof.
  intros model few ? wide. assert (0 <= n) by (destruct model as [<- _]; apply pos_INR).
  set (least := t ^ 2 - 3 * (INR m - 1) * n).
  assert (0 < least) by (unfold least; destruct (Rle_dec 0 ((INR m - 1) * n)); nra).
  apply Rmult_le_reg_l with (least ^ m); [now apply pow_lt|].
  replace (_ * (_ * _ ^ m)) with (INR (fact m) * (least * (n / least)) ^ m) by (rewrite Rpow_mult_distr; ring).
  replace (least * (n / least)) with n by (field; lra).
  apply Rle_trans with (2 := mean_square _ _ _ _ model few). rewrite Pr_mean. unfold mean.
  erewrite <- weighted_scale by reflexivity. apply sum_le. intros x _.
  apply Rmult_le_compat_l; [apply model|]. unfold at_most, square. destruct Rle_dec; cbn [indicator].
  - rewrite Rmult_1_r. destruct m; [simpl; lra|now apply outside].
  - rewrite Rmult_0_r. apply pow2_ge_0.
Qed.
