package decompose

import (
	"math"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// The eigenvalues of diag(d) + zzᵀ are the roots of the secular equation 1 + Σ zⱼ²/(dⱼ-λ) = 0. One lies above each pole dⱼ.
// All roots are found side by side, in float64, and each is kept as a distance from the nearer of its two poles.
//
// LAPACK first deflates equal poles and tiny weights, which gives shapes that depend on data. Here the problem is
// changed by far less than a rounding error, so that it has neither: weights have a floor, and each pole is moved up
// in proportion to its rank. That shift is never added to a value, so differences of poles keep their relative accuracy.
const (
	poleSpacing = 0x1p-100
	leastWeight = 0x1p-208
	// roundedToPole exceeds whatever those changes add to a value that should stay at its pole.
	roundedToPole = 0x1p-80
	// mostGrowth limits one step away from a pole. Rounding hides the poles that are much further off, and a step past them could cycle.
	mostGrowth = 0x1p20
	// mostSecularSteps is far more than the method needs, which converges cubically.
	mostSecularSteps = 500
)

// pole lies at value + rank·poleSpacing.
type pole struct{ value, rank tensor }

func (p pole) shift() tensor { return p.rank.Mul(poleSpacing) }
func (p pole) place() tensor { return p.value.Add(p.shift()) }
func (p pole) asRoot() root  { return root{p, p.value.Like(0)} }

func (p pole) upright() pole { return pole{upright(p.value), upright(p.rank)} }

// upright turns rows into columns.
func upright(x tensor) tensor { return x.Reshape(x.Shape[batchAxis], x.Shape[columnAxis], 1) }

// secular is a row of independent equations, each in a run of columns.
type secular struct {
	*lowering
	poles   pole
	weights tensor
	// squared means that the poles are the squares of the given values, as they are for singular values.
	squared bool
	// apart is a matrix that marks the pairs of columns that belong to different equations.
	apart tensor
	// A column solves for the root of this rank in its equation, which has so many roots.
	rootRanks, counts tensor
	// precision is the relative accuracy that the roots need.
	precision float64
}

// root lies at a signed distance from a pole.
type root struct {
	origin pole
	offset tensor
}

// between is the distance up to a pole from a root. No term of its sum is much greater than the result.
func (s secular) between(p pole, r root) tensor {
	values, shifts := p.value.Sub(r.origin.value), p.shift().Sub(r.origin.shift())
	if s.squared {
		sum := p.place().Add(r.origin.place())
		values, shifts = values.Mul(sum), shifts.Mul(sum)
	}
	// In this order no large part is the same in all steps of the search, so none is taken out of its loop and stored.
	return shifts.Sub(r.offset).Add(values)
}

// distances has a row for each pole, and a column for each root.
func (s secular) distances(r root) tensor { return s.between(s.poles.upright(), r) }

// values gives the roots, or their square roots if the poles are squares.
func (s secular) values(r root) tensor {
	if s.squared {
		return flushed(r.origin.place().Square().Add(r.offset).Sqrt(), roundedToPole)
	}
	return r.origin.value.Add(flushed(r.offset, roundedToPole))
}

// flushed has zeros for the elements of x that are smaller than a bound.
func flushed(x tensor, bound float64) tensor { return x.Unless(x.Abs().Lt(bound), 0) }

// foldRows reduces the rows of several matrices in one pass, so that they can share their arithmetic.
func (l *lowering) foldRows(monoid ir.Kind, xs ...tensor) []tensor {
	n, dtype := len(xs), xs[0].DType
	combiner := l.Region(ir.Repeat(array.Of(dtype), 2*n), func(p []*ir.Value) []*ir.Value {
		return ir.Each(ir.Axes(n), func(i int) *ir.Value { return l.Apply(monoid, p[i], p[n+i]) })
	})
	args := l.Together(ir.Each(xs, func(x tensor) *ir.Value { return x.Value })...)
	shape := ir.With(args[0].Shape, rowAxis, 1)
	args = append(args, ir.Repeat(l.Constant(ir.Identity(monoid, dtype)), n)...)
	return ir.Each(l.Emit(ir.Reduce, ir.AxisList{rowAxis}, args, combiner), func(v *ir.Value) tensor { return l.Expr(v).Reshape(shape...) })
}

// roots solves the equations. It also gives the pole below each root. Columns that have no root get garbage.
func (s secular) roots() (r root, below pole) {
	poles, weights := s.poles.upright(), upright(s.weights)
	ofRank := func(x, rank tensor) tensor { return x.Unless(s.apart.Or(poles.rank.Eq(rank).Not()), math.Inf(-1)) }
	rank, next := s.rootRanks, s.rootRanks.Add(1)
	found := s.foldRows(ir.Max, ofRank(poles.value, rank), ofRank(weights, rank), ofRank(poles.value, next), ofRank(weights, next))
	below, above, isLast := pole{found[0], rank}, pole{found[2], next}, next.Ge(s.counts)
	// The last root is within the sum of the weights from its pole. It gets a second pole, of no weight, twice as far.
	total := weights.Unless(s.apart, 0).ReduceKeeping(ir.Add, rowAxis)
	half := s.between(above, below.asRoot()).Mul(0.5).Unless(isLast, total)
	belowWeight, aboveWeight := found[1], found[3].Unless(isLast, 0)

	// The sign in the middle tells which pole is nearer. The first guess takes all but the two poles for a constant.
	middle := weights.Div(s.distances(root{below, half})).Unless(s.apart, 0).ReduceKeeping(ir.Add, rowAxis).Add(1)
	high := middle.Lt(0).And(isLast.Not())
	origin, side := pole{below.value.Unless(high, above.value), rank.Unless(high, next)}, half.Full(1).Unless(high, -1)
	near, far := belowWeight.Unless(high, aboveWeight), aboveWeight.Unless(high, belowWeight)
	guess := rootOfModel(middle.Mul(side).Mul(half), near, far, half.Like(1)).Min(1).Mul(half)
	x := s.refine(origin, side, near, half, guess.Unless(rank.Ge(s.counts), -1))
	return root{origin, x.Mul(side)}, below
}

// refine improves distances from the origin by Gragg's method, which fits two poles and a constant to the equation and its
// first two derivatives. It converges from any start between the poles, and so needs no bracket.
func (s secular) refine(origin pole, side, originWeight, half, guess tensor) tensor {
	noise := s.precision * (8 + math.Sqrt(float64(guess.Shape[columnAxis])))
	// A distance is negated when it is final.
	end := s.While([]*ir.Value{s.index(0).Value, guess.Value}, func(state []*ir.Value) *ir.Value {
		return s.Expr(s.Reduce(ir.Or, s.Expr(state[1]).Gt(0).Value, ir.Axes(3)...)).And(s.Expr(state[0]).Lt(mostSecularSteps)).Value
	}, func(state []*ir.Value) []*ir.Value {
		x := s.Expr(state[1])
		// Each sum is scaled by a power of x, so that none overflows.
		offset := x.Abs().Mul(side)
		u := offset.Div(s.distances(root{origin, offset})).Unless(s.apart, 0)
		term := u.Mul(upright(s.weights))
		sums := s.foldRows(ir.Add, term, term.Abs(), term.Mul(u), term.Mul(u).Mul(u))
		value, size, slope, bend := sums[0].Add(offset), sums[1].Add(x), sums[2], sums[3]

		v := x.Div(half.Mul(2).Sub(x))
		near, far := v.Mul(slope).Sub(bend).Div(v.Add(1)).Max(originWeight), slope.Add(bend).Div(v.Add(1)).Max(0)
		next := rootOfModel(value, near, far, v).Min(mostGrowth).Mul(x).Min(half).Unless(value.Abs().Gt(size.Mul(noise)).Not(), x)
		next = next.Unless(next.Sub(x).Abs().Gt(x.Mul(math.Cbrt(s.precision)/2)).Not(), next.Neg())
		return []*ir.Value{s.Add(state[0], 1), next.Unless(x.Gt(0).Not(), x).Value}
	})
	x := s.Expr(end[1])
	return x.Neg().Unless(x.Gt(0), math.NaN())
}

// rootOfModel is the y between the poles at which value + near·(y-1)/y + far·(y-1)/(1-v·(y-1)) is 0.
func rootOfModel(value, near, far, v tensor) tensor {
	k, e := value.Add(near), v.Add(1)
	a, b, c := far.Sub(k.Mul(v)), k.Mul(e).Add(near.Mul(v)).Sub(far), near.Mul(e)
	sum := b.Square().Add(a.Mul(c).Mul(4)).Max(0).Sqrt().Add(b.Abs()).Mul(0.5)
	return sum.Unless(b.Gt(0), c).Div(a.Max(0).Abs().Unless(b.Gt(0), sum))
}

// exactWeights gives the weights for which the computed roots are exact, by Löwner's formula.
// Gu and Eisenstat showed that vectors made from these are orthogonal, however close the roots are.
func (s secular) exactWeights(r root, below pole) tensor {
	rank := upright(s.rootRanks)
	toRoot := s.between(s.poles, root{r.origin.upright(), upright(r.offset)})
	toPole := s.between(s.poles, below.upright().asRoot()).Unless(rank.Eq(s.poles.rank), 1)
	return toRoot.Div(toPole).Unless(s.apart.Or(rank.Ge(s.counts)), 1).ReduceKeeping(ir.Mul, rowAxis).Abs()
}
