package vecmath

import (
	"math"

	"github.com/weft/weft/internal/kernel/kir"
)

// splitNormal writes a positive normal x as m·2ᵉ, with m from √½ to √2.
func splitNormal(x value) (m, e value) {
	least := x.Like(math.Sqrt2 / 2).Bits()
	offset := x.Bits().Sub(least)
	m = offset.And(mantissaMask(x)).Add(least).AsFloat()
	if x.Type() == kir.F32 {
		return m, offset.ShrS(mantissaBits(x)).Convert(kir.F32)
	}
	// Vectors have neither that shift nor that conversion for 64 bits.
	biased := offset.Add(x.Like(1).Bits()).ShrU(mantissaBits(x))
	return m, biased.Or(math.Float64bits(0x1p52)).AsFloat().Sub(0x1p52 + float64(bias(x)))
}

// split is splitNormal for any x. Where log x is not finite, e is log x.
func split(x value) (m, e value) {
	// One signed comparison tests both ends of the range.
	toLeast := x.SignBit() - 1<<mantissaBits(x)
	normal := x.Bits().Add(toLeast).Lt(x.Like(inf).Bits().Add(toLeast))
	m, e = splitNormal(x)
	return normal.ElsePair(m, e, func() (value, value) {
		m, e := splitNormal(x.Mul(0x1p60))
		special := x.Eq(0).Select(-inf, x.Lt(0).Select(nan, x))
		return m, x.Gt(0).And(x.Lt(1)).Select(e.Sub(60), special)
	})
}

// logNearOne is log m, for m from √½ to √2, as f + factor·rest.
func logNearOne(m value) (f, factor, rest value) {
	f = m.Sub(1)
	if m.Type() == kir.F32 {
		return f, f.Mul(f), logCurve.at(f)
	}
	// log m = 2·atanh s, and 2s = f - s·f.
	s := f.Div(m.Add(1))
	z := s.Mul(s)
	return f, s, z.FMA(logSeries.at(z), f.Neg())
}

func logOfSplit(m, e value) value {
	f, factor, rest := logNearOne(m)
	return e.FMA(math.Ln2, factor.FMA(rest, f))
}

// Log is the natural logarithm.
func Log(x value) value { return logOfSplit(split(x)) }

// Log2 is the binary logarithm, and exact for a power of two.
func Log2(x value) value {
	m, e := split(x)
	f, factor, rest := logNearOne(m)
	return f.FMA(math.Log2E, factor.Mul(math.Log2E).Mul(rest)).Add(e)
}

// Log1p is log(1+x).
func Log1p(x value) value {
	u := x.Add(1)
	m, e := split(u)
	f, factor, rest := logNearOne(m)
	// Max drops the NaN that arises where the result is infinite.
	lost := x.Sub(u.Sub(1)).Div(u).Binary(kir.Max, -1)
	return e.FMA(math.Ln2, factor.FMA(rest, lost).Add(f)).WithSignOf(x)
}

// logPrecise is log x as high + low, with a dozen more bits than x has.
func logPrecise(x value) (high, low value) {
	m, e := split(x)
	// log m = s + s³·w, where s = 2(m-1)/(m+1) and w = 1/12 + s²/80 + ….
	f, inverse := m.Sub(1), m.Add(1).Into(2)
	s := f.Mul(inverse)
	sLow := s.Mul(-0.5).FMA(f, f.Sub(s)).Mul(inverse)
	z, zLow := exactProduct(s, s)
	cube, cubeLow := exactProduct(s, z)
	series := logTail.at(z)
	w := z.FMA(series, twelfth.part(x, 0))
	wLow := z.FMA(series, w.From(twelfth.part(x, 0))).Add(twelfth.part(x, 1))
	term, low := exactProduct(cube, w)
	low = cube.FMA(wLow, s.FMA(zLow, cubeLow).FMA(w, low))
	low = sLow.FMA(z.FMA(z.FMA(1.0/16, 0.25), 1), low)

	logM, lostM := fastSum(s, term)
	high, lost := fastSum(e.Mul(ln2.part(x, 0)), logM)
	return high, e.FMA(ln2.part(x, 1), low.Add(lostM).Add(lost))
}
