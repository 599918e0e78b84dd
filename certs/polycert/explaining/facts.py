"""The mathematical fact behind each rule, for a reader. The specification has the conditions."""

FACTS = {
    "both": "A conjunction holds if each of its parts does.",
    "either": "A disjunction holds if one of its parts does.",
    "cite": "A claim that was verified earlier in the file may be used again.",
    "witness": "One value at which the statement holds shows that such a value exists.",
    "series": (
        "A long sum is its first terms and a rest, which a majorant or Euler and Maclaurin's "
        "formula encloses. A product is taken through the logarithms of its factors."
    ),
    # Several variables
    "evident": "The statement is a hypothesis, or follows from the ranges and signs of its parts.",
    "split": "What holds where a condition does, and also where it fails, holds everywhere.",
    "instance": "A lemma holds at any values that lie in its sets and meet its hypotheses.",
    "rewrite": "A part of the statement may give way to an equal one.",
    "logarithms": "Positive numbers compare as their logarithms do.",
    "monotone": (
        "A continuous function whose derivative is at most 0 before a point, and at least 0 after "
        "it, is least at that point."
    ),
    "concave": "A function whose second derivative is at most 0 is least at an end of its set.",
    "ends": "What holds at an end of a set, and on the rest of it, holds all over it.",
    "induction": (
        "What holds at the first integer of a range, and passes from each to the next, holds all "
        "over the range."
    ),
    "combine": (
        "The difference of the sides, times a multiplier, equals a sum of products of squares and "
        "of terms whose signs are known. That identity gives the difference its sign."
    ),
    # Limited independence
    "sandwich": (
        "A polynomial of degree at most $k$ in the sum has the same mean under $k$-wise "
        "independence as under full independence. So if it lies on one side of the event's "
        "indicator at every integer from 0 to $n$, its binomial mean bounds the probability."
    ),
    "distribute": (
        "A chain or an equation is split into inequalities, and each is settled over all the laws "
        "of the model."
    ),
    "moments": (
        "Any law on the integers from 0 to $n$ whose first $k$ moments are the binomial's is that "
        "of a sum of $k$-wise independent bits: draw the sum, then place the ones at random."
    ),
    "binomial_law": (
        "Fully independent bits are in the model, and give its only law once $k$ reaches $n$ or "
        "the bits are constant. The probability is then a finite sum."
    ),
    "nonempty": "Fully independent bits are in the model, so they serve as an example.",
    "parities": (
        "Given the sum, the average parity of $j$ bits is the Krawtchouk polynomial of degree $j$, "
        "scaled to be 1 at 0, so the mean of that polynomial is at most the bias in size. If a "
        "combination of these lies above the indicator of the event (of its complement, for a "
        "lower bound), its probability is at most the constant term plus the bias times the sizes "
        "of the other coefficients."
    ),
    "biased_law": (
        "A law of the sum is in the model if each scaled Krawtchouk polynomial of degree 1 to $k$ "
        "has a mean of size at most the bias: draw the sum, then place the ones at random."
    ),
    "diluted": (
        "Take a law of $k$-wise independent bits, and move a share of its mass to one point. If "
        "the share is at most the bias, so is the size of the mean of every parity."
    ),
    "convex": (
        "A polynomial of degree at most $k$ has the same mean as under full independence. If it is "
        "convex, that is at most its binomial or Poisson mean (Hoeffding); for weighted signs, if "
        "its second derivative is convex, at most its normal mean (Eaton). Markov's inequality "
        "then bounds the probability."
    ),
    "majorant": (
        "A polynomial that lies above a function, or above an event's indicator, has the larger "
        "mean. At degree at most $k$ the model bounds that mean: by the binomial's, up to any "
        "bias; for variables in $[0, 1]$ if it is convex (Hoeffding); and for weighted signs by "
        "the normal's, if its second derivative is convex (Eaton). A lower bound is the mirror "
        "image."
    ),
    "between": (
        "Under every law, each probability and mean lies in a range. What holds for all numbers "
        "in those ranges holds under every law."
    ),
    "rounding": (
        "Round each variable at random to a bit of the same mean: the bits are $k$-wise "
        "independent. For a polynomial of degree at most $k$ that is convex at the integers, "
        "Jensen's and Hoeffding's inequalities bound the mean of the polygon through its values by "
        "its binomial or Poisson mean. Markov's inequality then bounds the probability."
    ),
    "from_bits": "A sum of $k$-wise independent bits, shifted and scaled, is a law of this model.",
    "cases": "The range of the parameter is cut into points and stretches, each with its proof.",
    "fixed_sandwich": (
        "One polynomial of degree at most $k$ lies above the event's indicator for every value of "
        "the parameter. Its binomial mean is a polynomial in the rate, which leaves an inequality "
        "in one variable."
    ),
    "moving_sandwich": (
        "Markov's inequality is applied to one polynomial in the centred and scaled sum. Its mean "
        "is bounded by a function of the parameter, which leaves an inequality in one variable."
    ),
    "normal_moment": (
        "A central moment of even order up to $k$ is as under full independence, and so at most "
        "that of a normal law (Khintchine). Markov's inequality then bounds the probability."
    ),
    "poisson_moment": (
        "A central moment of even order up to $k$ is as under full independence, where the "
        "moment generating function bounds it in terms of the mean. Markov's inequality then "
        "bounds the probability."
    ),
    "krawtchouk": (
        "The Krawtchouk polynomial of degree $m$ grows geometrically with $m$ beyond its roots, "
        "and the mean of its square is known. Markov's inequality then bounds the probability."
    ),
    "tilted_law": (
        "By the maximum principle, biasing the bits can raise the mean of a polynomial of degree "
        "$k$ that is not negative only by a known factor. By duality, some $k$-wise independent "
        "law then gives the tail its probability under the biased bits, over that factor."
    ),
    # Ordinary laws with variables
    "chernoff": (
        "By Markov's inequality for an exponential of the sum, each tail is bounded through the "
        "moment generating function. This is Chernoff's bound."
    ),
    "dominating_law": (
        "A tail only gains if the parameters of the law move towards it, so the worst law decides."
    ),
    "blocks": (
        "The values are cut into blocks. On each, a tail lies between its masses under the two "
        "extreme laws and thresholds, so one claim about numbers covers the whole block."
    ),
    # Numbers and one variable
    "compare": (
        "Two numbers are compared exactly, or in ball arithmetic with rigorous error bounds."
    ),
    "cells": (
        "The set is covered by cells, and on each a rigorous enclosure shows that the formula is "
        "defined and true."
    ),
    "periodic": "A periodic formula holds everywhere if it holds over one period.",
    "residues": "A claim about integers holds if it does on each residue class.",
    "crossing": "A continuous function that changes sign has a zero in between.",
    "telescope": (
        "By induction: a sum that starts on one side of a bound, and at no step moves towards it "
        "by more than the bound moves away, stays on that side."
    ),
    "sign_table": (
        "The formula can change its truth only at the real roots of certain polynomials. These are "
        "isolated exactly, and the formula is decided at each root and on each stretch between."
    ),
    # Sups, integrals and means
    "polynomial": "One explicit polynomial with rational coefficients shows that one exists.",
    "enclosures": (
        "Each supremum, integral or mean is enclosed in an interval, and the comparison holds for "
        "all values in those intervals."
    ),
    # Two norms of a polynomial
    "samples": (
        "A polynomial of degree $d$ is determined by $d + 1$ samples, and the larger side bounds "
        "each sample. Interpolation then bounds the polynomial, cell by cell, on the set of the "
        "smaller side."
    ),
    "pointwise": (
        "One set lies in the other, and the weights are compared point by point. This uses nothing "
        "of the polynomial."
    ),
    "chebyshev": (
        "Among the polynomials of a degree that are bounded by 1 on an interval, Chebyshev's grows "
        "fastest outside it and has the largest derivative (Chebyshev, A. Markov)."
    ),
    "ehlich_zeller": (
        "V. Markov's inequality bounds the second derivative of a polynomial by its maximum, and "
        "an inner maximum is within $1/2$ of an integer, so little is lost there (Ehlich, Zeller)."
    ),
    "riesz": (
        "In the angle of the Chebyshev substitution, a polynomial falls from its maximum no faster "
        "than a cosine of its degree (M. Riesz). So away from the ends, some integer is nearly as "
        "high as the maximum."
    ),
    "gaussian_growth": (
        "Under Joukowski's map, a polynomial times a Gaussian weight on an interval is the size of "
        "an analytic function on the unit circle. The maximum principle then bounds the weighted "
        "polynomial outside that interval."
    ),
    "poisson_growth": (
        "The logarithm of a polynomial's size is at most its Poisson integral, which is finite for "
        "a weight with an exponent below 1. Its mean over a circle bounds the value and the slope "
        "at the centre, whatever the degree."
    ),
    "via": "Comparisons of norms chain together, and their constants multiply.",
    "point_mass": (
        "By duality, if $m|q(t)|$ is at most the binomial mean of $|q|$ for every polynomial $q$ "
        "of degree at most $k$, then some $k$-wise independent law has mass at least $m$ at $t$."
    ),
    # The distance from a function to polynomials
    "orthogonal_steps": (
        "If $g$ is orthogonal to every polynomial $q$ of the degree, then the target $f$ and the "
        "error $f - q$ have the same integral against $g$, so the error cannot be small. Here $g$ "
        "is the weight times a step function, whose levels are solved for to cancel the moments."
    ),
    "orthogonal_waves": (
        "If every moment of $g$ is 0, then the target $f$ and the error $f - q$ have the same "
        "integral against $g$ for every polynomial $q$, so no degree makes the error small. Here "
        "$g$ is a sum of damped waves, whose moments vanish by Cauchy's theorem."
    ),
    "oscillation": (
        "One damped wave, no larger than the weight, is orthogonal to every polynomial in question "
        "but not to a jump. Its integral against the jump is a floor, in closed form."
    ),
    "nonnegative_error": (
        "An error is never negative, and it is positive if the target is not one polynomial."
    ),
    "dense": (
        "Under a weight that decays at least exponentially, polynomials are dense (M. Riesz for "
        "integrals, S. Bernstein for suprema), so the error can be made as small as one likes."
    ),
    "dominate": (
        "A floor under one weight holds under every larger weight. In several variables, the "
        "other coordinates are integrated out, or for a supremum set to 0."
    ),
    "nearby": (
        "By the triangle inequality, a function near one that is far from every polynomial is "
        "itself far from them."
    ),
    "marginal": (
        "Averaging over the other independent coordinates leaves a polynomial in one variable, of "
        "no higher degree and no larger error."
    ),
    "dual_polynomial": (
        "On d + 2 points there are alternating weights under which every polynomial of degree d "
        "sums to 0. The bounds at those points would make the sum positive."
    ),
    "dual_law": (
        "Weights on d + 1 points that have the first d moments of the law give every polynomial "
        "of degree d the same mean, so the bounds at those points limit that mean."
    ),
    "dual_signs": (
        "A function of size at most 1 that is orthogonal to every polynomial of the degree has, "
        "against the target, a mean that is at most the mean absolute error."
    ),
    "projection": (
        "A mean squared error is a convex quadratic in the coefficients, so it is least at the "
        "solution of the normal equations."
    ),
    "diameters": (
        "In polar coordinates, the error is a sum of errors along lines through the origin, and "
        "each has a floor in one variable."
    ),
    "box": (
        "The variables' ranges are cut into boxes. On each, interval arithmetic bounds the margin "
        "from its values, slopes or curvature, or shows that its least value lies elsewhere."
    ),
    "every_value": "A supremum is at most any bound on all the values.",
    "each_point": "The variables take finitely many values, and the claim holds at each of them.",
    "polar": "Polar coordinates turn the integral into one over the line.",
}

# What the inner steps of `cells` and `enclosures` stand for.
METHODS = {
    "points": "by evaluation at each point",
    "range": "by interval arithmetic",
    "taylor": "by a Taylor model with a bounded remainder",
    "limit": "by an asymptotic expansion at an end",
    "tail": "by an asymptotic expansion towards infinity",
    "extremes": "by a value that is attained and a bound that holds everywhere",
    "binomial_sum": "by adding binomial terms, with any omitted tails bounded",
    "closed_form": "by exact antiderivatives between the changes of sign",
    "antiderivative": "exactly, by an antiderivative",
    "quadrature": "by rigorous quadrature",
}
