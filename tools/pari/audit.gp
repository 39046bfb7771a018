\\ Proves a row's orders, and computes the figures of the papers' security tables.

TRIAL_BOUND = 2^20;

\\ [factorisation, rest]: `rest` is 1, or a composite with no factor below TRIAL_BOUND.
factor_within(n, seconds) =
{
  my(F = factor(n, TRIAL_BOUND), rest = F[#F~, 1]^F[#F~, 2]);
  if (ispseudoprime(F[#F~, 1]), return([F, 1]));
  my(G = if (seconds, alarm(seconds, factor(rest))));
  F = matconcat([F[1..-2, 1], F[1..-2, 2]]);
  if (type(G) == "t_MAT", [matconcat([F; G]), 1], [F, rest]);
}

\\ [i, exact]: the embedding degree is (l - 1)/i. If the factorisation is incomplete, i could be
\\ larger by a prime r above TRIAL_BOUND, which has a chance of 1/r.
embedding_index(q, l, seconds) =
{
  my([F, rest] = factor_within(l - 1, seconds), k = l - 1);
  foreach (concat(F[, 1]~, if (rest > 1, [rest], [])), r,
    while (k % r == 0 && Mod(q, l)^(k / r) == 1, k /= r));
  [(l - 1) / k, rest == 1];
}

\\ [D, exact]. If the factorisation is incomplete, the square of a large prime could divide D.
discriminant(q, t, seconds) =
{
  my([F, rest] = factor_within(4 * q - t^2, seconds));
  if (issquare(rest), rest = 1);
  my(D = -rest * prod(i = 1, #F~, F[i, 1]^(F[i, 2] % 2)));
  [if (D % 4 == 1, D, 4 * D), rest == 1];
}

\\ The primes in 2^251 - 1 that trial division cannot reach. factor() tries them on every number,
\\ so a wrong entry could only leave a factorisation unfinished.
addprimes([178230287214063289511, 61676882198695257501367]);

\\ Over an extension field, Weil descent could use a j-invariant that lies in a subfield. For a
\\ binary curve Karati asks for more: that it generate the field's multiplicative group. Returns
\\ whether that is proved.
check_j_invariant(curve, seconds) =
{
  my(j = curve[1].j, n = j.p^j.f - 1);
  demand(poldegree(minpoly(j)) == j.f, "the j-invariant lies in a subfield");
  if (j.p != 2, return(0));
  my([F, rest] = factor_within(n, seconds));
  foreach (concat(F[, 1]~, if (rest > 1, [rest], [])), r,
    demand(j^(n / r) != 1, "the j-invariant is not a primitive element"));
  rest == 1;
}

\\ A multiple of every small point's order. Three points of order 2 halve it, and so do 12 of
\\ order 4, whose 6 abscissas lie in the field.
small_exponent(E, h) =
{
  my(full = E.p != 2 && #polrootsmod(elldivpol(E, 2)) == 3);
  h / (1 + full) / (1 + (full && h % 16 == 0 && #polrootsmod(elldivpol(E, 4)) == 9));
}

\\ The base's order over l. A point whose order has a prime factor l > 4 sqrt(q) proves the curve's
\\ order, as Hasse's interval holds only one multiple of l.
prove_order(curve, q, t, h) =
{
  my([E, P] = curve, l = (q + 1 - t) / h);
  demand(t^2 <= 4 * q, "the trace is outside Hasse's interval");
  demand(ellmul(E, P, q + 1 - t) == [0], "the trace is not that of the base's curve");
  demand(type(l) == "t_INT" && isprime(l), "the order over the cofactor is not a prime");
  demand(l^2 > 16 * q, "the prime order is too small");
  demand(ellmul(E, P, h) != [0], "the base has small order");
  ellorder(E, ellmul(E, P, l), h);
}

prove_twist(q, t, h) =
{
  my(l = (q + 1 + t) / h);
  demand(type(l) == "t_INT" && isprime(l), "the twist's order over its cofactor is not a prime");
  l;
}

\\ With `multiple`, the factor in every scalar: a peer on the twist must be as harmless as others.
check_clearing(curve, cofactors, multiple) =
{
  foreach (cofactors, h,
    demand(multiple % small_exponent(curve[1], h) == 0,
           "scalars do not clear every point of small order"));
  1;
}
