package compose

// Threefry encrypts the pairs (x, y) with the key (k0, k1), all of which are Uint32.
// It is Threefry-2x32 with 20 rounds (Salmon et al., 2011).
func Threefry(k0, k1, x, y Expr) (_, _ Expr) {
	const parity = 0x1BD11BDA
	rotations := [...]int{13, 15, 26, 6, 17, 29, 16, 24}
	schedule := [...]Expr{k0, k1, k0.Xor(k1).Xor(parity)}
	x, y = x.Add(k0), y.Add(k1)
	for round := range 20 {
		distance := rotations[round%len(rotations)]
		x = x.Add(y)
		y = y.ShiftLeft(distance).Or(y.ShiftRight(32 - distance)).Xor(x)
		if round%4 == 3 {
			n := round/4 + 1
			x, y = x.Add(schedule[n%3]), y.Add(schedule[(n+1)%3].Add(n))
		}
	}
	return x, y
}
