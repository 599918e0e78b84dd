(* How large a polynomial of degree at most d can be on [a, b], given its size at the integers.
   Between two integers, q(x) is a combination of d + 1 of its values, with Lagrange's polynomials
   for coefficients. The sum of their sizes bounds |q(x)|. *)
From Polycert Require Export Polynomials.
Open Scope R_scope.

(** * Polynomials have suprema on bounded sets *)

Notation evaluated coefficients x := (fold_right (fun c rest => c + x * rest) 0 coefficients).

Lemma sup_exists d q (set : R -> Prop) a b : polynomial d q -> set a ->
  (forall x, set x -> a <= x <= b) -> exists s, is_sup (fun x => Rabs (q x)) set s.
Proof.
  intros (cs & _ & same) member inside.
  assert (exists most, forall x, a <= x <= b -> Rabs (evaluated cs x) <= most) as [most bounded].
  { clear. induction cs as [|c cs [most IH]]; simpl; [exists 0; intros; rewrite Rabs_R0; lra|].
    exists (Rabs c + (Rabs a + Rabs b) * most). intros x ?.
    eapply Rle_trans; [apply Rabs_triang|]. apply Rplus_le_compat_l. rewrite Rabs_mult.
    apply Rmult_le_compat; auto using Rabs_pos. split_Rabs; lra. }
  destruct (completeness (fun y => exists x, set x /\ y = Rabs (q x))) as [s ?]; eauto.
  exists most. intros y (x & ?%inside & ->). rewrite same. auto.
Qed.

Definition grid (a b x : R) := x = floor x /\ a <= x /\ x <= b.

Lemma both_sups d q a b : polynomial d q -> (a <= b)%Z -> exists s t,
  is_sup (fun x => Rabs (q x)) (fun x => IZR a <= x <= IZR b) s /\
  is_sup (fun x => Rabs (q x)) (grid (IZR a) (IZR b)) t /\ 0 <= t.
Proof.
  intros degree ?%IZR_le.
  assert (first : grid (IZR a) (IZR b) (IZR a)) by (unfold grid; rewrite floor_IZR; lra).
  destruct (sup_exists d q (fun x => IZR a <= x <= IZR b) (IZR a) (IZR b)) as [s ?]; auto; [lra|].
  destruct (sup_exists d q (grid (IZR a) (IZR b)) (IZR a) (IZR b)) as [t least]; auto; [now intros x []|].
  exists s, t. repeat (split; [easy|]). apply Rle_trans with (1 := Rabs_pos (q (IZR a))), least. eauto.
Qed.

(** * Signs between integers, by halving *)

(* q(x/2), times a power of 2. *)
Fixpoint stretched (q : list bigZ) : bigZ * list bigZ :=
  match q with
  | [] => (big 1, [])
  | c :: rest => let (scale, others) := stretched rest in (big 2 * scale, (big 2 * scale * c) :: others)%bigZ
  end.

Lemma stretched_value x q : 0 < real (fst (stretched q)) /\
  value (snd (stretched q)) (2 * x) = real (fst (stretched q)) * value q x.
Proof.
  induction q as [|c rest [? IH]]; cbn [stretched]; [|destruct (stretched rest)];
    cbn [fst snd value] in *; rewrite ?IH; to_reals; lra.
Qed.

Fixpoint nonnegative_on (depth : nat) (q : list bigZ) (low high : Z) : bool :=
  if nonnegative_between q low high then true else
  match depth with
  | O => false
  | S less =>
      let wide := snd (stretched q) in
      if nonnegative_on less wide (2 * low) (low + high)
      then nonnegative_on less wide (low + high) (2 * high) else false
  end.

Lemma nonnegative_on_sound depth : forall q low high x,
  nonnegative_on depth q low high = true -> IZR low <= x <= IZR high -> 0 <= value q x.
Proof.
  induction depth; cbn [nonnegative_on]; intros q low high x accepted inside;
    destruct nonnegative_between eqn:whole; eauto using between_sound; try easy.
  destruct (nonnegative_on _ _ (2 * low) _) eqn:left; [|easy]. destruct (stretched_value x q).
  enough (0 <= value (snd (stretched q)) (2 * x)) by nra.
  destruct (Rle_dec (2 * x) (IZR low + IZR high));
    [apply (IHdepth _ _ _ _ left)|apply (IHdepth _ _ _ _ accepted)]; to_reals; lra.
Qed.

(** * Combinations of values *)

Fixpoint plus (p q : list bigZ) : list bigZ :=
  match p, q with
  | [], r | r, [] => r
  | c :: p', d :: q' => (c + d)%bigZ :: plus p' q'
  end.
Definition times (a : Z) (q : list bigZ) : list bigZ := map (BigZ.mul (big a)) q.

Lemma plus_value x p : forall q, value (plus p q) x = value p x + value q x.
Proof. induction p; intros []; simpl; rewrite ?IHp; to_reals; ring. Qed.

Lemma times_value a x q : value (times a q) x = IZR a * value q x.
Proof. unfold times. induction q; cbn [map value]; rewrite ?IHq; to_reals; ring. Qed.

Lemma zero_value x q : forallb is_zero q = true -> value q x = 0.
Proof.
  induction q; cbn [forallb value]; [easy|]. intros [->%is_zero_sound ->%IHq]%andb_prop. ring.
Qed.

(* For each node, the polynomial by which the value there is multiplied. *)
Definition terms := list (Z * list bigZ).

Fixpoint combined (l : terms) (f : R -> R) (x : R) : R :=
  match l with [] => 0 | (y, p) :: others => value p x * f (IZR y) + combined others f x end.
Fixpoint summed (l : terms) : list bigZ :=
  match l with [] => [] | (_, p) :: others => plus p (summed others) end.
Definition raised (l : terms) : terms := map (fun '(y, p) => (y, times y p)) l.

Lemma combined_horner c f x l :
  combined l (fun y => c + y * f y) x = c * value (summed l) x + combined (raised l) f x.
Proof.
  unfold raised. induction l as [|[y p] l IH]; cbn [combined summed map value];
    rewrite ?IH, ?plus_value, ?times_value; ring.
Qed.

(* The combination gives wanted(x) x^i from y^i, for each i below [count]. *)
Fixpoint reproduces (count : nat) (l : terms) (wanted : list bigZ) : bool :=
  match count with
  | O => true
  | S less => forallb is_zero (plus (summed l) (map BigZ.opp wanted))
      && reproduces less (raised l) (big 0 :: wanted)
  end.

Lemma reproduces_sound x cs : forall count l wanted,
  reproduces count l wanted = true -> (length cs <= count)%nat ->
  combined l (fun y => evaluated cs y) x = value wanted x * evaluated cs x.
Proof.
  induction cs as [|c cs IH]; cbn [fold_right length]; intros count l wanted accepted few.
  - clear. induction l as [|[] l IH]; simpl; lra.
  - destruct count; [lia|]. apply andb_prop in accepted as [first%(zero_value x) later%IH]; [|lia].
    rewrite plus_value, opposite_value in first. rewrite combined_horner, later.
    cbn [value]. to_reals. nra.
Qed.

(* The sum of the sizes of the polynomials on [j, j + 1], if none changes sign there. *)
Fixpoint sizes (a b j : Z) (l : terms) : option (list bigZ) :=
  match l with
  | [] => Some []
  | (y, p) :: others =>
      if ((a <=? y) && (y <=? b))%Z then
        if nonnegative_between p j (j + 1) then option_map (plus p) (sizes a b j others)
        else if nonnegative_between (map BigZ.opp p) j (j + 1)
        then option_map (plus (map BigZ.opp p)) (sizes a b j others) else None
      else None
  end.

Lemma sizes_sound a b j f x most : IZR j <= x <= IZR (j + 1) ->
  (forall y, (a <= y <= b)%Z -> Rabs (f (IZR y)) <= most) ->
  forall l sum, sizes a b j l = Some sum -> Rabs (combined l f x) <= value sum x * most.
Proof.
  intros inside bounded. induction l as [|[y p] l IH]; cbn [sizes combined]; intros sum found.
  - injection found as <-. rewrite Rabs_R0. simpl. lra.
  - destruct (Z.leb_spec a y), (Z.leb_spec y b); try easy. specialize (bounded y ltac:(lia)).
    eapply Rle_trans; [apply Rabs_triang|]. rewrite Rabs_mult. cbn [andb] in found.
    destruct (nonnegative_between p _ _) eqn:sign;
      [|clear sign; destruct nonnegative_between eqn:sign; [|easy]];
      apply between_sound with (2 := inside) in sign;
      (destruct sizes; [|easy]); injection found as <-; specialize (IH _ eq_refl);
      rewrite plus_value; rewrite ?opposite_value in *;
      [rewrite (Rabs_pos_eq _ sign)|rewrite (Rabs_left1 (value p x)) by lra]; nra.
Qed.

(** * The certificate: d + 1 nodes for each gap between integers *)

(* Lagrange's polynomials, times a common denominator. Nothing rests on this. *)
Definition lagrange (nodes : list Z) : bigZ * terms :=
  let others y := filter (fun z => negb (z =? y)%Z) nodes in
  let slope y := fold_left (fun product z => (product * big (y - z))%bigZ) (others y) (big 1) in
  let scale := fold_left (fun common y => BigZ.abs (common / BigZ.gcd common (slope y) * slope y)%bigZ) nodes (big 1) in
  (scale, map (fun y => (y, with_roots (others y) [(scale / slope y)%bigZ])) nodes).

Section Bound.
  Variables (depth : nat) (d a b u v : Z).  (* the constant is u/v *)

  Definition gap_holds (j : Z) (basis : bigZ * terms) : bool :=
    let (scale, l) := basis in
    match sizes a b j l with
    | None => false
    | Some sum => is_positive scale && reproduces (Z.to_nat (d + 1)) l [scale]
        && nonnegative_on depth (plus [(big u * scale)%bigZ] (times (- v) sum)) j (j + 1)
    end.

  Fixpoint gaps_hold (j : Z) (nodes : list (list Z)) : bool :=
    match nodes with
    | [] => false
    | own :: others => gap_holds j (lagrange own) && if (b <=? j + 1)%Z then true else gaps_hold (j + 1) others
    end.

  Lemma gaps_cover x nodes : forall j, gaps_hold j nodes = true -> IZR j <= x <= IZR b ->
    exists i basis, gap_holds i basis = true /\ IZR i <= x <= IZR (i + 1).
  Proof.
    induction nodes as [|own others IH]; [easy|]. cbn [gaps_hold]. intros j [? later]%andb_prop ?.
    destruct (Rle_dec x (IZR (j + 1))); [exists j, (lagrange own); split; [easy|lra]|].
    destruct (Z.leb_spec b (j + 1)) as [?%IZR_le|]; [lra|]. apply (IH _ later). lra.
  Qed.

  Theorem grid_bound nodes q : (a <=? b)%Z && (0 <? v)%Z && gaps_hold a nodes = true ->
    polynomial (IZR d) q -> exists s t,
    is_sup (fun x => Rabs (q x)) (fun x => IZR a <= x <= IZR b) s /\
    is_sup (fun x => Rabs (q x)) (grid (IZR a) (IZR b)) t /\ 0 <= t /\ s <= IZR u / IZR v * t.
  Proof.
    intros [[ordered%Z.leb_le ?%Z.ltb_lt%IZR_lt]%andb_prop accepted]%andb_prop degree.
    destruct (both_sups _ _ _ _ degree ordered) as (s & t & whole & samples & ?).
    exists s, t. repeat (split; [easy|]). apply whole. intros y (x & inside & ->).
    destruct (gaps_cover _ _ _ accepted inside) as (j & [scale l] & gap & near).
    destruct degree as (cs & few & same). unfold gap_holds in gap.
    destruct sizes as [sum|] eqn:found; [|easy]. rewrite !andb_true_iff in gap.
    destruct gap as [[?%is_positive_sound exact] small].
    apply nonnegative_on_sound with (2 := near) in small.
    apply (sizes_sound _ _ _ (fun y => evaluated cs y) x t near) in found.
    - rewrite INR_IZR_INZ, <- plus_IZR in few. apply le_IZR in few.
      rewrite (reproduces_sound _ _ _ _ _ exact), <- same, Rabs_mult in found by lia.
      rewrite plus_value, times_value in small. cbn [value] in *. to_reals.
      rewrite (Rabs_pos_eq (_ + _)) in found by lra.
      apply Rmult_le_reg_l with (IZR v * real scale); [nra|].
      replace (_ * (_ / _ * t)) with (IZR u * real scale * t) by (field; lra). nra.
    - intros y [?%IZR_le ?%IZR_le]. apply samples. exists (IZR y).
      unfold grid. now rewrite floor_IZR, same.
  Qed.
End Bound.

(** * A polynomial that shows a constant to be too small *)

Lemma value_polynomial d q : (Z.of_nat (length q) <= d + 1)%Z -> polynomial (IZR d) (value q).
Proof.
  intros few%IZR_le. exists (map real q). rewrite map_length, INR_IZR_INZ, <- plus_IZR.
  split; [easy|]. clear. intros x. induction q; simpl; congruence.
Qed.

(* q(x/y) as a fraction. *)
Fixpoint at_fraction (x y : Z) (q : list bigZ) : bigZ * bigZ :=
  match q with
  | [] => (big 0, big 1)
  | c :: rest =>
      let (top, bottom) := at_fraction x y rest in (c * (big y * bottom) + big x * top, big y * bottom)%bigZ
  end.

Lemma at_fraction_value x y q : IZR y <> 0 ->
  real (fst (at_fraction x y q)) = value q (IZR x / IZR y) * real (snd (at_fraction x y q)).
Proof.
  intros ?. induction q as [|c rest IH]; cbn [at_fraction]; [|destruct at_fraction];
    cbn [fst snd value] in *; to_reals; rewrite ?IH; now field.
Qed.

(* |q| is at most [most] at the integers, and q(x/y) is at least u/v times that. *)
Definition exceeds (d a b u v x y : Z) (most : bigZ) (q : list bigZ) : bool :=
  let (top, bottom) := at_fraction x y q in
  ((Z.of_nat (length q) <=? d + 1) && (0 <? u) && (0 <? v) && (0 <? y) && (a * y <=? x) && (x <=? b * y))%Z
  && is_positive most && is_positive bottom
  && nonnegative (big v * top + - (big u * most * bottom))%bigZ
  && nonnegative_at_integers [] (plus [most] q) a b
  && nonnegative_at_integers [] (plus [most] (map BigZ.opp q)) a b.

Theorem grid_example d a b u v x y most cs : exceeds d a b u v x y most cs = true ->
  exists q, polynomial (IZR d) q /\ exists s t,
  is_sup (fun x => Rabs (q x)) (fun x => IZR a <= x <= IZR b) s /\
  is_sup (fun x => Rabs (q x)) (grid (IZR a) (IZR b)) t /\ 0 <= t /\ 0 < s /\ IZR u / IZR v * t <= s.
Proof.
  unfold exceeds. generalize (at_fraction_value x y cs). destruct at_fraction as [top bottom].
  rewrite !andb_true_iff, !Z.leb_le, !Z.ltb_lt. cbn [fst snd].
  intros exact [[[[[[[[[[degree%value_polynomial ?%IZR_lt] ?%IZR_lt] positive] left] right]
    ?%is_positive_sound] ?%is_positive_sound] large%nonnegative_sound] below] above].
  exists (value cs). split; [easy|].
  destruct (both_sups _ _ a b degree ltac:(nia)) as (s & t & whole & samples & ?).
  exists s, t. repeat (split; [easy|]). apply IZR_lt in positive. apply IZR_le in left, right.
  assert (t <= real most).
  { apply samples. intros z (j & (integer & low & high) & ->). unfold floor in integer.
    rewrite integer in low, high |- *. apply le_IZR in low, high.
    apply (at_integers_sound (Int_part j)) in below, above; try lia.
    rewrite plus_value, ?opposite_value in *. cbn [value] in *. apply Rabs_le. lra. }
  to_reals. set (point := IZR x / IZR y) in *. assert (point * IZR y = IZR x) by (unfold point; field; lra).
  assert (value cs point <= s).
  { apply Rle_trans with (1 := Rle_abs _), whole. exists point. repeat split; nra. }
  rewrite exact in large by lra. assert (IZR u * real most <= IZR v * value cs point) by nra.
  assert (0 < IZR u * real most) by nra. split; [nra|].
  apply Rmult_le_reg_l with (IZR v); [easy|]. field_simplify; nra.
Qed.
