(* Comparisons of irrational numbers, by the interval arithmetic of CoqInterval. *)
From Interval Require Export Tactic.
From Polycert Require Export Constants.

Lemma asin_by_atan u : 0 < 1 - u ^ 2 -> asin u = atan (u / sqrt (1 - u ^ 2)).
Proof. intros. rewrite asin_atan, Rsqr_pow2 by nra. reflexivity. Qed.

Lemma acos_by_atan u : 0 < 1 - u ^ 2 -> acos u = PI / 2 - atan (u / sqrt (1 - u ^ 2)).
Proof. intros. now rewrite acos_asin, asin_by_atan by nra. Qed.

Lemma min_by_abs a b : Rmin a b = (a + b - Rabs (a - b)) / 2.
Proof. rational. Qed.

Lemma max_by_abs a b : Rmax a b = (a + b + Rabs (a - b)) / 2.
Proof. rational. Qed.

(* Replace the functions that CoqInterval lacks by their definitions. *)
Ltac elementary :=
  unfold log2, tanh, sinh, cosh;
  rewrite ?min_by_abs, ?max_by_abs, ?asin_1, ?acos_1;
  repeat (first [rewrite power_positive | rewrite asin_by_atan | rewrite acos_by_atan];
          [|elementary; first [lra | interval with (i_prec 256)]]).

Ltac enclosed :=
  elementary;
  first [ interval with (i_prec 100) | interval with (i_prec 400) | interval with (i_prec 2000)
        | lra | nra ].

(* CoqInterval wants one side to be constant. *)
Ltac against_zero := try first
  [ simple apply Rminus_le | simple apply Rminus_lt | simple apply Rminus_ge
  | simple apply Rminus_gt | simple apply Rminus_not_eq ].

Ltac enclosed_by_halving x :=
  elementary; against_zero; interval with (i_prec 100, i_bisect x, i_autodiff x, i_depth 50).

(* As [enclosed], for a comparison that is monotone in x, whose bounds are a hypothesis. *)
Ltac enclosed_over x :=
  elementary; against_zero;
  first [ interval with (i_prec 100) | interval with (i_prec 400, i_autodiff x)
        | interval with (i_prec 2000, i_autodiff x) | lra | nra ].
