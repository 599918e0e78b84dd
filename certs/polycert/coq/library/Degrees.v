(* No polynomial of degree at most d can meet some demands. On any d + 2 points there are weights,
   of alternating signs, against which every such polynomial sums to 0. *)
From Coq Require Export Classical_Prop.
From Polycert Require Export Polynomials.
Open Scope R_scope.

(* At [place] / D, q is at most (if [upper]) or at least [level] / E. *)
Record demand := Demand { place : Z; upper : bool; level : Z }.

Definition meets (strict : bool) (D E : Z) (q : R -> R) (a : demand) : Prop :=
  let (v, b) := (q (IZR (place a) / IZR D), IZR (level a) / IZR E) in
  match upper a, strict with
  | true, true => v < b | true, false => v <= b | false, true => b < v | false, false => b <= v
  end.

Definition weighted := list (bigZ * demand).
Fixpoint total (l : weighted) (f : demand -> R) : R :=
  match l with [] => 0 | (w, a) :: rest => real w * f a + total rest f end.
Definition mass_of (l : weighted) : bigZ := fold_right (fun p s => (fst p + s)%bigZ) (big 0) l.
Definition scaled (k : demand -> Z) (l : weighted) : weighted :=
  map (fun '(w, a) => ((big (k a) * w)%bigZ, a)) l.

Fixpoint annihilates (count : nat) (l : weighted) : bool :=
  match count with
  | O => true
  | S less => is_zero (mass_of l) && annihilates less (scaled place l)
  end.

Lemma total_horner c u f l : total l (fun a => c + IZR (place a) * u * f a)
  = c * real (mass_of l) + u * total (scaled place l) f.
Proof.
  unfold scaled, mass_of. induction l as [|[w a] l IH]; cbn [total map fold_right fst];
  rewrite ?IH; to_reals; ring.
Qed.

Lemma annihilates_sound u cs : forall count l, annihilates count l = true ->
  (length cs <= count)%nat ->
  total l (fun a => fold_right (fun c rest => c + IZR (place a) * u * rest) 0 cs) = 0.
Proof.
  induction cs as [|c cs IH]; intros count l accepted few; cbn [fold_right].
  - clear. induction l as [|[]]; simpl; lra.
  - destruct count; [easy|]. apply andb_prop in accepted as [zero%is_zero_sound rest].
    rewrite total_horner, zero, (IH count); [ring|easy|simpl in few; lia].
Qed.

Definition is_signed (p : bigZ * demand) : bool :=
  is_positive (if upper (snd p) then fst p else - fst p)%bigZ.

Lemma total_bound strict D E q f l : (forall x, q x = f x) ->
  forallb is_signed l = true -> Forall (meets strict D E q) (map snd l) ->
  let gap := real (mass_of (scaled level l)) / IZR E - total l (fun a => f (IZR (place a) / IZR D)) in
  0 <= gap /\ (strict = true -> l <> [] -> 0 < gap).
Proof.
  intros same. unfold scaled, mass_of.
  induction l as [|[w a] l IH]; cbn [forallb map snd fst fold_right total].
  - intros _ _. to_reals. split; [lra|easy].
  - intros [sign%is_positive_sound signs]%andb_prop [met others]%Forall_cons_iff.
    destruct (IH signs others) as [rest _]. clear IH. unfold meets in met. rewrite same in met.
    cbn [fst snd] in sign. unfold Rdiv in *.
    destruct (upper a), strict; to_reals; (split; [|intros ? _; try easy]); nra.
Qed.

(* Nothing is proved of these weights: [contradicts] tests them. *)
Definition weights (l : list demand) : list bigZ :=
  let apart y := fold_left (fun p z => if (z =? y)%Z then p else (p * big (Z.abs (y - z)))%bigZ) in
  let places := map place l in
  let common := fold_left (fun p y => apart y (filter (Z.ltb y) places) p) places (big 1) in
  map (fun a => let w := (common / apart (place a) places (big 1))%bigZ in
                if upper a then w else (- w)%bigZ) l.

Definition contradicts (strict : bool) (d E : Z) (l : weighted) : bool :=
  let sum := mass_of (scaled level l) in
  (0 <? E)%Z && negb (length l =? 0)%nat && forallb is_signed l && annihilates (Z.to_nat (d + 1)) l
  && (if strict then nonnegative else is_positive) (- sum)%bigZ.

Lemma Forall_combine (A B : Type) P (l : list B) :
  Forall P l -> forall w : list A, Forall P (map snd (combine w l)).
Proof. induction 1; intros []; simpl; auto. Qed.

Theorem no_polynomial strict d D E l : contradicts strict d E (combine (weights l) l) = true ->
  forall q, polynomial (IZR d) q -> Forall (meets strict D E q) l -> False.
Proof.
  intros accepted q (cs & few & same) met.
  apply Forall_combine with (w := weights l) in met. revert accepted met.
  generalize (combine (weights l) l). clear l. intros l.
  intros [[[[scale%Z.ltb_lt%IZR_lt%Rinv_0_lt_compat some]%andb_prop signs]%andb_prop zero]%andb_prop
          sum]%andb_prop met.
  rewrite INR_IZR_INZ, <- plus_IZR in few. apply le_IZR in few.
  destruct (total_bound strict D E q _ l same signs met) as [weak strong].
  unfold Rdiv in *. rewrite (annihilates_sound _ cs _ l zero) in weak, strong by lia.
  destruct strict.
  - apply nonnegative_sound in sum. to_reals.
    assert (l <> []) as some' by now destruct l. specialize (strong eq_refl some'). nra.
  - apply is_positive_sound in sum. to_reals. nra.
Qed.

Lemma at_point (set P : R -> Prop) x (Q : Prop) : (forall x, set x -> P x) -> set x -> (P x -> Q) -> Q.
Proof. auto. Qed.

(** * The supremum of an error exists *)

Definition bounded_on (a b : R) (f : R -> R) := exists M, forall x, a <= x <= b -> Rabs (f x) <= M.

Section Bounded.
Variables a b : R.

Lemma bounded_constant c : bounded_on a b (fun _ => c).
Proof. exists (Rabs c). intros. lra. Qed.

Lemma bounded_variable : bounded_on a b (fun x => x).
Proof. exists (Rabs a + Rabs b). intros. split_Rabs; lra. Qed.

Lemma bounded_product f g : bounded_on a b f -> bounded_on a b g -> bounded_on a b (fun x => f x * g x).
Proof.
  intros [M ?] [N ?]. exists (M * N). intros. rewrite Rabs_mult.
  apply Rmult_le_compat; auto using Rabs_pos.
Qed.

Lemma bounded_join (h : R -> R -> R) f g : (forall u v, Rabs (h u v) <= Rabs u + Rabs v + 1) ->
  bounded_on a b f -> bounded_on a b g -> bounded_on a b (fun x => h (f x) (g x)).
Proof.
  intros small [M left] [N right]. exists (M + N + 1). intros x inside.
  generalize (small (f x) (g x)) (left x inside) (right x inside). lra.
Qed.

Lemma bounded_power f n : bounded_on a b f -> bounded_on a b (fun x => f x ^ n).
Proof. intros. induction n; [apply (bounded_constant 1)|now apply (bounded_product f)]. Qed.

Lemma bounded_polynomial d q : polynomial d q -> bounded_on a b (fun x => q x).
Proof.
  intros (cs & _ & same).
  enough (bounded_on a b (fun x => fold_right (fun c rest => c + x * rest) 0 cs)) as [M ?].
  { exists M. intros. rewrite same. auto. }
  clear. induction cs; simpl; [apply bounded_constant|].
  apply (bounded_join Rplus); [intros; split_Rabs; lra|apply bounded_constant|].
  apply (bounded_product (fun x => x)); [apply bounded_variable|easy].
Qed.

Lemma bounded_sup f (set : R -> Prop) y : set y -> (forall x, set x -> a <= x <= b) ->
  bounded_on a b f -> exists s, is_sup f set s /\ forall x, set x -> f x <= s.
Proof.
  intros member inside [M small].
  destruct (completeness (fun y => exists x, set x /\ y = f x)) as [s least]; eauto.
  - exists M. intros v (x & ?%inside%small & ->). split_Rabs; lra.
  - exists s. split; [easy|]. intros. apply least. eauto.
Qed.
End Bounded.

(* [other] bounds a part that is none of these. *)
Ltac boundedness other :=
  let join h f g := (apply (bounded_join _ _ h f g); [intros; rational|boundedness other..]) in
  lazymatch goal with
  | |- bounded_on _ _ (fun _ => ?c) => apply bounded_constant
  | |- bounded_on _ _ (fun x => x) => apply bounded_variable
  | |- bounded_on _ _ (fun x => @?f x + @?g x) => join Rplus f g
  | |- bounded_on _ _ (fun x => @?f x - @?g x) => join Rminus f g
  | |- bounded_on _ _ (fun x => Rmin (@?f x) (@?g x)) => join Rmin f g
  | |- bounded_on _ _ (fun x => Rmax (@?f x) (@?g x)) => join Rmax f g
  | |- bounded_on _ _ (fun x => - @?f x) => join (fun u _ : R => - u) f (fun _ : R => 0)
  | |- bounded_on _ _ (fun x => Rabs (@?f x)) => join (fun u _ : R => Rabs u) f (fun _ : R => 0)
  | |- bounded_on _ _ (fun x => sgn (@?f x)) => exists 1; intros; unfold sgn; destruct Rle_dec; rational
  | |- bounded_on _ _ (fun x => @?f x * @?g x) => apply (bounded_product _ _ f g); boundedness other
  | |- bounded_on _ _ (fun x => @?f x / @?g x) =>
      apply (bounded_product _ _ f (fun x => / g x)); boundedness other
  | |- bounded_on _ _ (fun x => @?f x ^ ?n) => apply (bounded_power _ _ f); boundedness other
  | |- _ => first [eapply bounded_polynomial; eassumption | other]
  end.
