\\ Each kind of group as [E, P]: a Weierstrass curve, and the base as a point of it.

demand(condition, complaint) = if (!condition, error(complaint));

prime_field(p) = demand(isprime(p), "the field's size is not prime"); Mod(1, p);

\\ Of y^2 = x^3 + a x^2 + b x and its twist, the one that has a point at x: twisting by the
\\ cubic's value makes that value a square.
holding(a, b, x) =
{
  my(c = x^3 + a * x^2 + b * x, E = ellinit([0, c * a, 0, c^2 * b, 0]));
  demand(c != 0, "the base has order 2");
  demand(#E, "the curve is singular");
  [E, [c * x, c^2]];
}

montgomery(p, a, base) = my(one = prime_field(p)); holding(a * one, one, base * one);

legendre_mu(p, a2, b2) = Mod(a2^2, p) / (a2^2 - b2^2);

\\ Karati and Sarkar's psi, plus the point (mu, 0): the map that agrees with the ladder.
kummer_line(p, a2, b2, base) =
{
  my(mu = prime_field(p) * legendre_mu(p, a2, b2), x = a2 * base / Mod(a2 * base - b2, p));
  holding(-mu - 1, mu, mu * (x - 1) / (x - mu));
}

\\ The field's generator t.
binary_field(exponents) =
{
  my(modulus = Mod(1, 2) * vecsum(['t^e | e <- exponents]));
  demand(polisirreducible(modulus), "the field's polynomial is reducible");
  ffgen(modulus);
}

binary_element(t, bits) = subst(Pol(binary(bits)), 'x, t) + 0 * t;

\\ X = b x turns the line's doubling into that of Y^2 + XY = X^3 + a X^2 + b^4. The field's degree
\\ is odd, so a = 0 and a = 1 give the curve and its twist.
binary_holding(b, x) =
{
  for (a = 0, 1,
    my(E = ellinit([1, a, 0, 0, b^4]), ys = ellordinate(E, b * x));
    if (#ys, return([E, [b * x, ys[1]]])));
}

binary_kummer_line(exponents, b, base) =
{
  my(t = binary_field(exponents));
  binary_holding(binary_element(t, b), binary_element(t, base));
}

\\ x = 1 + 1/w turns the Edwards doubling into that of the Kummer line with b = d.
binary_edwards(exponents, d, base) =
{
  my(t = binary_field(exponents));
  binary_holding(binary_element(t, d), 1 + 1 / binary_element(t, base));
}

\\ -x^2 + y^2 = 1 + d x^2 y^2 over GF(p)(i), by way of its Montgomery form.
quadratic_edwards(p, d, x, y) =
{
  my(i = ffgen(prime_field(p) * ('i^2 + 1)));
  [d, x, y] = [pair[1] + pair[2] * i | pair <- [d, x, y]];
  demand(y^2 - x^2 == 1 + d * x^2 * y^2, "the base is not on the curve");
  demand(!issquare(d), "d is a square, so addition has exceptions");
  holding(2 * (1 - d) / (1 + d), 1, (1 + y) / (1 - y));
}
