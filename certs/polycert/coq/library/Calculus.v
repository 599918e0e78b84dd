(* The steps of a proof that a function is not negative, where interval arithmetic has no room. *)
From Coquelicot Require Import Coquelicot.
From Coq Require Import QArith_base.
From Polycert Require Export Enclosures.
Open Scope R_scope.

(** * Derivatives. Unlike [auto_derive], these leave each function's argument as it is written. *)

Notation slope := derivable_pt_lim.

Lemma slope_is f x a b : slope f x a -> a = b -> slope f x b.
Proof. now intros ? <-. Qed.

Lemma slope_div f g x a b : slope f x a -> slope g x b -> g x <> 0 ->
  slope (fun t => f t / g t) x (a / g x - f x * b / g x ^ 2).
Proof.
  intros. eapply slope_is; [apply derivable_pt_lim_div; eassumption|]. unfold Rsqr. now field.
Qed.

Lemma slope_inv y : y <> 0 -> slope Rinv y (- / y ^ 2).
Proof. intros. apply is_derive_Reals. auto_derive; [easy|now field]. Qed.

Lemma slope_pow n y : slope (fun t => t ^ S n) y (IZR (Z.of_nat (S n)) * y ^ n).
Proof. rewrite <- INR_IZR_INZ. apply derivable_pt_lim_pow. Qed.

Lemma slope_chain g f x a b : slope f x a -> slope g (f x) b -> slope (fun t => g (f t)) x (b * a).
Proof. apply derivable_pt_lim_comp. Qed.

Ltac nonzero := first [assumption | lra | intro; nra | interval].

(* The signs of divisors, and of the arguments of ln and sqrt, must be hypotheses. *)
Ltac derive :=
  let chain g f fact := (eapply (slope_chain g f); [derive|apply fact; nonzero]) in
  lazymatch goal with
  | |- slope (fun _ => ?c) _ _ => apply (derivable_pt_lim_const c)
  | |- slope (fun t => t) _ _ => apply derivable_pt_lim_id
  | |- slope (fun t => @?f t + @?g t) _ _ => eapply (derivable_pt_lim_plus f g); derive
  | |- slope (fun t => @?f t - @?g t) _ _ => eapply (derivable_pt_lim_minus f g); derive
  | |- slope (fun t => @?f t * @?g t) _ _ => eapply (derivable_pt_lim_mult f g); derive
  | |- slope (fun t => @?f t / @?g t) _ _ => eapply (slope_div f g); [derive|derive|nonzero]
  | |- slope (fun t => - @?f t) _ _ => eapply (derivable_pt_lim_opp f); derive
  | |- slope (fun t => / @?f t) _ _ => chain Rinv f slope_inv
  | |- slope (fun t => @?f t ^ 0) _ _ => apply (derivable_pt_lim_const 1)
  | |- slope (fun t => @?f t ^ S ?n) _ _ => chain (fun y => y ^ S n) f (slope_pow n)
  | |- slope (fun t => exp (@?f t)) _ _ => chain exp f derivable_pt_lim_exp
  | |- slope (fun t => ln (@?f t)) _ _ => chain ln f derivable_pt_lim_ln
  | |- slope (fun t => sqrt (@?f t)) _ _ => chain sqrt f derivable_pt_lim_sqrt
  | |- slope (fun t => sin (@?f t)) _ _ => chain sin f derivable_pt_lim_sin
  | |- slope (fun t => cos (@?f t)) _ _ => chain cos f derivable_pt_lim_cos
  | |- slope (fun t => atan (@?f t)) _ _ => chain atan f derivable_pt_lim_atan
  | |- slope ?f ?x ?a => change (slope (fun t => f t) x a); derive
  end.

(* An identity of rational functions. *)
Ltac algebra :=
  cbv beta; unfold Q2R; cbn [Qnum Qden Z.of_nat Pos.of_succ_nat Pos.succ];
  field; repeat split; nonzero.

Ltac differentiate := eapply slope_is; [derive|algebra].

(** * Monotonicity *)

Section Monotone.
Variables (f g : R -> R) (a b : R).

Lemma mean_value : a < b -> (forall t, a <= t <= b -> slope f t (g t)) ->
  exists t, f b - f a = g t * (b - a) /\ a < t < b.
Proof. apply MVT_cor2. Qed.

Lemma rises : a <= b -> (forall t, a <= t <= b -> slope f t (g t)) ->
  (forall t, a < t < b -> 0 <= g t) -> f a <= f b.
Proof.
  intros [less| ->] slopes signs; [|lra].
  destruct (mean_value less slopes) as (t & ? & ?%signs). nra.
Qed.

Lemma falls : a <= b -> (forall t, a <= t <= b -> slope f t (g t)) ->
  (forall t, a < t < b -> 0 <= - g t) -> f b <= f a.
Proof.
  intros [less| ->] slopes signs; [|lra].
  destruct (mean_value less slopes) as (t & ? & ?%signs). nra.
Qed.

Lemma rises_strictly : a < b -> (forall t, a <= t <= b -> slope f t (g t)) ->
  (forall t, a < t < b -> 0 < g t) -> f a < f b.
Proof. intros less slopes signs. destruct (mean_value less slopes) as (t & ? & ?%signs). nra. Qed.

Lemma falls_strictly : a < b -> (forall t, a <= t <= b -> slope f t (g t)) ->
  (forall t, a < t < b -> 0 < - g t) -> f b < f a.
Proof. intros less slopes signs. destruct (mean_value less slopes) as (t & ? & ?%signs). nra. Qed.
End Monotone.

(** * Signs *)

Lemma by_gap_le a b : 0 <= b - a -> a <= b.
Proof. lra. Qed.
Lemma by_gap_lt a b : 0 < b - a -> a < b.
Proof. lra. Qed.

Ltac by_cases H := lazymatch type of H with
  | _ \/ _ => destruct H as [H|H]; by_cases H
  | _ => pose proof H; clear H; repeat match goal with both : _ /\ _ |- _ => destruct both end
  end.

(* A product of squares, and of factors whose signs are hypotheses. *)
Ltac signs := first
  [ assumption | apply Rlt_le; assumption |
    lazymatch goal with
    | |- 0 <= _ ^ 2 => apply pow2_ge_0
    | |- 0 <= _ ^ _ => apply pow_le; signs
    | |- 0 < _ ^ _ => apply pow_lt; signs
    | |- 0 <= _ * _ => apply Rmult_le_pos; signs
    | |- 0 < _ * _ => apply Rmult_lt_0_compat; signs
    | |- 0 <= _ / _ => apply Rle_mult_inv_pos; signs
    | |- 0 < _ / _ => apply Rdiv_lt_0_compat; signs
    | |- _ => lra
    end ].

(* CoqInterval's enclosures of sin and cos may reach past 1 by a rounding error. *)
Ltac waves := repeat match goal with
  | |- context [sin ?u] => generalize (SIN_bound u); generalize (sin u); intros ? ?
  | |- context [cos ?u] => generalize (COS_bound u); generalize (cos u); intros ? ?
  end.

Ltac by_range := first [interval | interval with (i_prec 80) | waves; interval with (i_prec 80) | nra].

(** * Changes of variable *)

Lemma inverted a x : 0 < a -> a <= x -> exists t, x = 1 / t /\ 0 < t <= 1 / a.
Proof.
  intros. exists (/ x). unfold Rdiv. rewrite !Rmult_1_l, Rinv_inv.
  repeat split; [apply Rinv_0_lt_compat|apply Rinv_le_contravar]; lra.
Qed.

Lemma squared x : 0 <= x -> exists t, x = t ^ 2 /\ sqrt x = t /\ 0 <= t.
Proof. intros. exists (sqrt x). rewrite pow2_sqrt by easy. auto using sqrt_pos. Qed.

Lemma under_exp u b : 0 < b -> ln b <= u -> b <= exp u.
Proof. intros. rewrite <- (exp_ln b) by easy. now apply Raux.exp_le. Qed.

Lemma over_exp u b : 0 < b -> u <= ln b -> exp u <= b.
Proof. intros. rewrite <- (exp_ln b) by easy. now apply Raux.exp_le. Qed.

Lemma under_exp_strictly u b : 0 < b -> ln b < u -> b < exp u.
Proof. intros. rewrite <- (exp_ln b) by easy. now apply exp_increasing. Qed.

Lemma over_exp_strictly u b : 0 < b -> u < ln b -> exp u < b.
Proof. intros. rewrite <- (exp_ln b) by easy. now apply exp_increasing. Qed.

Lemma exp_opposite u : exp (- u) = / exp u ^ 1.
Proof. rewrite pow_1. apply exp_Ropp. Qed.

Lemma exp_is u y : 0 < y -> u - ln y = 0 -> y = exp u.
Proof. intros. rewrite <- (exp_ln y) by easy. f_equal. lra. Qed.

(** * Functions that CoqInterval lacks *)

Ltac by_definition := first
  [ reflexivity | apply min_by_abs | apply max_by_abs | apply power_positive; lra
  | apply asin_by_atan; lra | apply acos_by_atan; lra ].

(** * Integrals *)

Lemma continuous_pow n y : continuous (fun t => t ^ n) y.
Proof. apply (ex_derive_continuous (fun t => t ^ n)). now auto_derive. Qed.

Ltac continuity_at :=
  let chain g f fact :=
    (apply (@continuous_comp R_UniformSpace R_UniformSpace R_UniformSpace f g);
     [continuity_at|apply fact; nonzero]) in
  lazymatch goal with
  | |- continuous (fun _ => ?c) _ => apply continuous_const
  | |- continuous (fun t => t) _ => apply continuous_id
  | |- continuous (fun t => @?f t + @?g t) _ =>
      apply (@continuous_plus R_UniformSpace R_AbsRing R_NormedModule f g); continuity_at
  | |- continuous (fun t => @?f t - @?g t) _ =>
      apply (@continuous_minus R_UniformSpace R_AbsRing R_NormedModule f g); continuity_at
  | |- continuous (fun t => @?f t * @?g t) _ =>
      apply (@continuous_mult R_UniformSpace R_AbsRing f g); continuity_at
  | |- continuous (fun t => @?f t / @?g t) _ =>
      apply (@continuous_mult R_UniformSpace R_AbsRing f (fun t => / g t)); continuity_at
  | |- continuous (fun t => - @?f t) _ =>
      apply (@continuous_opp R_UniformSpace R_AbsRing R_NormedModule f); continuity_at
  | |- continuous (fun t => / @?f t) _ => chain Rinv f continuous_Rinv
  | |- continuous (fun t => @?f t ^ ?n) _ => chain (fun y => y ^ n) f continuous_pow
  | |- continuous (fun t => Rabs (@?f t)) _ => chain Rabs f continuous_Rabs
  | |- continuous (fun t => exp (@?f t)) _ => chain exp f continuous_exp
  | |- continuous (fun t => ln (@?f t)) _ => chain ln f continuous_ln
  | |- continuous (fun t => sqrt (@?f t)) _ => chain sqrt f continuous_sqrt
  | |- continuous (fun t => sin (@?f t)) _ => chain sin f continuous_sin
  | |- continuous (fun t => cos (@?f t)) _ => chain cos f continuous_cos
  | |- continuous (fun t => atan (@?f t)) _ => chain atan f continuous_atan
  | |- continuous ?f ?x => change (continuous (fun t : R => f t) x); continuity_at
  end.

Export (canonicals) Coquelicot.Hierarchy. (* the tactic [integral] needs them *)
Notation area := (@RInt R_CompleteNormedModule).

Lemma integral_of (f g : R -> R) a b : a <= b ->
  (forall x, a <= x <= b -> f x = g x /\ continuous g x) -> is_integral f a b (area g a b).
Proof.
  intros order same.
  assert (equal : forall x, Rmin a b < x < Rmax a b -> g x = f x).
  { rewrite Rmin_left, Rmax_right by easy. intros. symmetry. apply same. lra. }
  assert (integrable : ex_RInt f a b).
  { apply (ex_RInt_ext g _ _ _ equal), (ex_RInt_continuous g).
    rewrite Rmin_left, Rmax_right by easy. apply same. }
  exists (ex_RInt_Reals_0 _ _ _ integrable). rewrite <- RInt_Reals. symmetry. now apply RInt_ext.
Qed.
