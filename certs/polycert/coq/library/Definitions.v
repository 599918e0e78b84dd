(* What the words of a theorem mean. Besides Coq and its real numbers, this file is all that a
   reader must trust: every other file of the library only proves things.

   Coq's functions are total, so that 1/0 = 0 and ln 0 = 0. Each theorem therefore starts with the
   conditions under which its expressions are defined, except those that a numeral plainly meets. *)
From Coq Require Export Reals List Bool.
Export ListNotations.
Open Scope R_scope.

(** * Functions *)

Definition floor (x : R) : R := IZR (Int_part x).
Definition ceil (x : R) : R := - floor (- x).
Definition remainder (x m : R) : R := x - m * floor (x / m).
Definition sgn (x : R) : R := if Rle_dec 0 x then 1 else -1.
Definition log2 (x : R) : R := ln x / ln 2.

(* a^b. It is defined if a > 0, if a = 0 and b >= 0, and if a < 0 and b is an integer. *)
Definition power (a b : R) : R :=
  if Req_EM_T b (floor b) then powerRZ a (Int_part b)
  else if Req_EM_T a 0 then 0 else exp (b * ln a).

(* x (x - 1) ... (x - j + 1) *)
Fixpoint falling (x : R) (j : nat) : R :=
  match j with O => 1 | S i => falling x i * (x - INR i) end.

(* A theorem that has one of these two states that k is an integer. *)
Definition factorial (k : R) : R := falling k (Z.to_nat (Int_part k)).
Definition binomial (n k : R) : R :=
  if Rlt_dec k 0 then 0 else falling n (Z.to_nat (Int_part k)) / factorial k.

(** * Polynomials, suprema and integrals *)

(* q is c0 + x (c1 + x (...)), with at most d + 1 coefficients. *)
Definition polynomial (d : R) (q : R -> R) : Prop := exists coefficients,
  INR (length coefficients) <= d + 1 /\
  forall x, q x = fold_right (fun c rest => c + x * rest) 0 coefficients.

(* s is the least upper bound of f on a set. *)
Definition is_sup (f : R -> R) (set : R -> Prop) (s : R) : Prop :=
  is_lub (fun y => exists x, set x /\ y = f x) s.

(* f has a Riemann integral from a to b, which is v. *)
Definition is_integral (f : R -> R) (a b v : R) : Prop :=
  exists integrable : Riemann_integrable f a b, RiemannInt integrable = v.

(** * Events: comparisons as booleans, which && || and negb join *)

Definition at_most (a b : R) : bool := if Rle_dec a b then true else false.
Definition below (a b : R) : bool := if Rlt_dec a b then true else false.
Definition equal (a b : R) : bool := if Req_EM_T a b then true else false.
Notation "a <=? b" := (at_most a b) (at level 70) : R_scope.
Notation "a >=? b" := (at_most b a) (at level 70, only parsing) : R_scope.
Notation "a <? b" := (below a b) (at level 70) : R_scope.
Notation "a >? b" := (below b a) (at level 70, only parsing) : R_scope.
Notation "a =? b" := (equal a b) (at level 70) : R_scope.

(** * Limited independence *)

(* A mass for each string of [size] bits. *)
Record law := { size : nat; mass : list bool -> R }.

(* The sum of f over all 2^n strings of n bits. *)
Fixpoint sum_strings (n : nat) (f : list bool -> R) : R :=
  match n with
  | O => f []
  | S m => sum_strings m (fun x => f (true :: x)) + sum_strings m (fun x => f (false :: x))
  end.

Definition chance (mu : law) (event : list bool -> bool) : R :=
  sum_strings (size mu) (fun x => if event x then mass mu x else 0).

Fixpoint ones (x : list bool) : Z :=
  match x with [] => 0 | bit :: rest => (if bit then 1 else 0) + ones rest end%Z.

(* The probability of an event about the sum of the bits. *)
Definition Pr (mu : law) (event : R -> bool) : R := chance mu (fun x => event (IZR (ones x))).

(* A pattern fixes some bits (Some b), and leaves the others free (None). *)
Fixpoint matches (pattern : list (option bool)) (x : list bool) : bool :=
  match pattern, x with
  | Some b :: others, bit :: rest => eqb b bit && matches others rest
  | None :: others, _ :: rest => matches others rest
  | _, _ => true
  end.

(* How many bits a pattern fixes to b. *)
Fixpoint fixed (b : bool) (pattern : list (option bool)) : nat :=
  match pattern with
  | [] => 0
  | Some c :: others => (if eqb b c then 1 else 0) + fixed b others
  | None :: others => fixed b others
  end.

(* mu is a law of n bits, each 1 with probability p, of which any k are independent.
   The pattern that fixes nothing says that the masses add to 1. *)
Definition kwise (n k p : R) (mu : law) : Prop :=
  INR (size mu) = n /\
  (forall x, 0 <= mass mu x) /\
  forall pattern, length pattern = size mu ->
    INR (fixed true pattern + fixed false pattern) <= k ->
    chance mu (matches pattern) = p ^ fixed true pattern * (1 - p) ^ fixed false pattern.

Definition kwise_defined (n k p : R) : Prop :=
  (n = floor n /\ 0 <= n) /\ (k = floor k /\ 0 <= k) /\ 0 <= p <= 1.
