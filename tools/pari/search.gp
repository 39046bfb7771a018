\\ Judges one candidate (a2, b2) for a Kummer line over GF(p).

\\ 0 unless n is a prime times a number up to `limit`. A Legendre curve's order is a multiple of 4.
cofactor_of(n, limit) =
{
  forstep (h = 4, limit, 4, if (n % h == 0 && ispseudoprime(n / h), return(h)));
  0;
}

\\ The least x whose image under psi has order l. As in the papers, it has order 2l on the line.
least_base(E, a2, b2, l) =
{
  for (base = 2, oo,
    if (a2 * base == b2, next);
    my(x = a2 * base / Mod(a2 * base - b2, E.p), ys = ellordinate(E, x));
    if (#ys && ellmul(E, [x, ys[1]], l) == [0], return(base)));
}

\\ [trace, cofactor, twist's cofactor, base], or [] if a cofactor passes `limit`.
judge(p, a2, b2, limit) =
{
  my(mu = legendre_mu(p, a2, b2), E = ellinit([0, -mu - 1, 0, mu, 0]));
  \\ SEA gives up once a small prime outside this product divides either order.
  my(n = ellsea(E, -2 * factorback(primes([3, limit \ 4]))));
  if (!n, return([]));
  my(t = p + 1 - n, h = cofactor_of(n, limit), twist_h = cofactor_of(p + 1 + t, limit));
  if (h && twist_h, [t, h, twist_h, least_base(E, a2, b2, n / h)], []);
}

has_seadata() = iferr(ellmodulareqn(3); 1, e, 0);
