(* Means under a law of bits. If any k bits are independent, a polynomial of degree at most k in
   their sum has the mean that it has under the binomial law. *)
From Polycert Require Export Constants.

(** * Sums over strings *)

Lemma sum_ext n : forall f g, (forall x, length x = n -> f x = g x) ->
  sum_strings n f = sum_strings n g.
Proof.
  induction n; simpl; intros f g same; [auto|].
  f_equal; apply IHn; intros; apply same; simpl; auto.
Qed.

Lemma sum_le n : forall f g, (forall x, length x = n -> f x <= g x) ->
  sum_strings n f <= sum_strings n g.
Proof.
  induction n; simpl; intros f g below; [auto|].
  apply Rplus_le_compat; apply IHn; intros; apply below; simpl; auto.
Qed.

Lemma sum_add n : forall f g,
  sum_strings n (fun x => f x + g x) = sum_strings n f + sum_strings n g.
Proof. induction n; simpl; intros; rewrite ?IHn; ring. Qed.

Lemma sum_scale n a : forall f, sum_strings n (fun x => a * f x) = a * sum_strings n f.
Proof. induction n; simpl; intros; rewrite ?IHn; ring. Qed.

Lemma sum_zero n : sum_strings n (fun _ => 0) = 0.
Proof. induction n; simpl; lra. Qed.

Lemma ones_range x : (0 <= ones x <= Z.of_nat (length x))%Z.
Proof. induction x as [|[] x]; cbn [ones length]; lia. Qed.

(** * The mean of a function of the sum *)

Definition weighted n (w : list bool -> R) (f : Z -> R) := sum_strings n (fun x => w x * f (ones x)).
Definition mean mu := weighted (size mu) (mass mu).
Definition indicator (b : bool) : R := if b then 1 else 0.

Lemma weighted_linear n w a f b g h : (forall s, h s = a * f s + b * g s) ->
  weighted n w h = a * weighted n w f + b * weighted n w g.
Proof.
  intros same. unfold weighted. rewrite <- !sum_scale, <- sum_add.
  apply sum_ext. intros. rewrite same. ring.
Qed.

Lemma weighted_scale n w a f h : (forall s, h s = a * f s) -> weighted n w h = a * weighted n w f.
Proof. intros same. rewrite (weighted_linear n w a f 0 f); intros; rewrite ?same; ring. Qed.

Lemma weighted_ext n w f g : (forall s, f s = g s) -> weighted n w f = weighted n w g.
Proof. intros same. apply sum_ext. intros. now rewrite same. Qed.

Lemma weighted_first_bit n w f : weighted (S n) w f =
  weighted n (fun x => w (true :: x)) (fun s => f (1 + s)%Z) + weighted n (fun x => w (false :: x)) f.
Proof. reflexivity. Qed.

Lemma Pr_mean mu event : Pr mu event = mean mu (fun s => indicator (event (IZR s))).
Proof. apply sum_ext. intros. destruct event; simpl; ring. Qed.

Lemma kwise_size n k p mu : kwise (IZR n) k p mu -> Z.of_nat (size mu) = n.
Proof. intros [same _]. apply eq_IZR. now rewrite <- INR_IZR_INZ. Qed.

Lemma mean_le n k p mu f g : kwise (IZR n) k p mu ->
  (forall s, (0 <= s <= n)%Z -> f s <= g s) -> mean mu f <= mean mu g.
Proof.
  intros model below. apply sum_le. intros x long. apply Rmult_le_compat_l; [apply model|].
  apply below. apply kwise_size in model. generalize (ones_range x). lia.
Qed.

(** * Factorial moments *)

Lemma falling_first x j : falling x (S j) = x * falling (x - 1) j.
Proof.
  induction j; [simpl; ring|].
  change (falling x (S (S j))) with (falling x (S j) * (x - INR (S j))).
  rewrite IHj, S_INR. simpl. ring.
Qed.

Lemma falling_pascal x j : falling (1 + x) (S j) = falling x (S j) + (INR j + 1) * falling x j.
Proof. rewrite falling_first. replace (1 + x - 1) with x by ring. simpl. ring. Qed.

(* Independence of any k bits, for masses that add to [total]. Conditioning on a bit keeps it. *)
Definition independent n k p total (w : list bool -> R) := forall pattern,
  length pattern = n -> (fixed true pattern + fixed false pattern <= k)%nat ->
  sum_strings n (fun x => if matches pattern x then w x else 0)
  = total * (p ^ fixed true pattern * (1 - p) ^ fixed false pattern).

Lemma forget_first n k p total w : independent (S n) k p total w ->
  independent n k p total (fun x => w (true :: x) + w (false :: x)).
Proof.
  intros given pattern long few. specialize (given (None :: pattern)). simpl in given.
  rewrite <- given, <- sum_add by auto. apply sum_ext. intros. destruct matches; ring.
Qed.

Lemma given_first (bit : bool) n k p total w : independent (S n) (S k) p total w ->
  independent n k p (total * if bit then p else 1 - p) (fun x => w (bit :: x)).
Proof.
  intros given pattern long few. specialize (given (Some bit :: pattern)).
  destruct bit; simpl in given; rewrite sum_zero in given; specialize (given ltac:(lia) ltac:(lia)); lra.
Qed.

Lemma independent_fewer n k j p total w :
  independent n k p total w -> (j <= k)%nat -> independent n j p total w.
Proof. intros given ? pattern ? ?. apply given; lia. Qed.

Lemma factorial_moment p n : forall j total w, independent n j p total w ->
  weighted n w (fun s => falling (IZR s) j) = total * (falling (INR n) j * p ^ j).
Proof.
  induction n; intros j total w given.
  - specialize (given [] eq_refl (Nat.le_0_l _)). unfold weighted. simpl in *. rewrite given.
    destruct j; [simpl|rewrite falling_first]; ring.
  - assert (rest := IHn _ _ _ (forget_first _ _ _ _ _ given)).
    replace (weighted _ _ _) with
      (weighted n (fun x => w (true :: x)) (fun s => falling (IZR s) j)
       + weighted n (fun x => w (false :: x)) (fun s => falling (IZR s) j)) in rest
      by (unfold weighted; rewrite <- sum_add; apply sum_ext; intros; ring).
    rewrite weighted_first_bit. destruct j; [exact rest|].
    rewrite (weighted_linear n _ 1 (fun s => falling (IZR s) (S j)) (INR j + 1)
      (fun s => falling (IZR s) j)) by (intros; rewrite plus_IZR, falling_pascal; ring).
    rewrite (IHn j _ _ (given_first true _ _ _ _ _ given)).
    rewrite S_INR, (Rplus_comm (INR n)), falling_pascal. simpl pow in *. lra.
Qed.

Lemma kwise_independent n k p mu j :
  kwise n k p mu -> INR j <= k -> independent (size mu) j p 1 (mass mu).
Proof.
  intros (_ & _ & patterns) ? pattern long few%le_INR. rewrite Rmult_1_l. apply patterns; auto. lra.
Qed.

Theorem kwise_moment n k p mu j : kwise n k p mu -> INR j <= k ->
  mean mu (fun s => falling (IZR s) j) = falling n j * p ^ j.
Proof.
  intros model few. unfold mean. rewrite (factorial_moment p _ j 1).
  - destruct model as [-> _]. ring.
  - now apply (kwise_independent n k).
Qed.

Lemma mean_one n k p mu : kwise n k p mu -> 0 <= k -> mean mu (fun _ => 1) = 1.
Proof. intros model few. apply (kwise_moment n k p mu 0) in model; simpl in *; lra. Qed.

Lemma Pr_not n k p mu event : kwise n k p mu -> 0 <= k ->
  Pr mu (fun s => negb (event s)) = 1 - Pr mu event.
Proof.
  intros model few. rewrite !Pr_mean. apply mean_one in model; auto. unfold mean in *.
  rewrite (weighted_linear _ _ 1 (fun _ => 1) (-1) (fun s => indicator (event (IZR s)))); [lra|].
  intros. destruct event; simpl; ring.
Qed.

Lemma Pr_nonnegative n k p mu event : kwise n k p mu -> 0 <= Pr mu event.
Proof.
  intros model. rewrite <- (sum_zero (size mu)). apply sum_le. intros.
  destruct event; [apply model|lra].
Qed.
