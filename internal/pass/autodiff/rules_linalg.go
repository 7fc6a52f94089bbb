package autodiff

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

func init() {
	rules[ir.TriangularSolve] = rule{jvp: solveJVP, transpose: transposeSolve}
	rules[ir.Cholesky].jvp = choleskyJVP
	rules[ir.Linalg] = rule{jvp: linalgJVP, expand: func(op *ir.Op) expansion {
		switch spec := op.Attr.(ir.LinalgSpec); {
		case spec.Routine == ir.HouseholderProduct && factorised(op) == nil:
			return func(s *site) []*ir.Value { return one(s.reflect(s.x[0], s.x[1])) }
		case spec.Routine == ir.Eig && !spec.Vectors: // A second op for the vectors could find the values in another order.
			return func(s *site) []*ir.Value {
				return s.Emit(ir.Linalg, ir.LinalgSpec{Routine: ir.Eig, Vectors: true}, s.x)[:1]
			}
		}
		return nil
	}}
}

func solveJVP(s *site) []*ir.Value {
	spec := s.op.Attr.(ir.SolveSpec)
	var moved *ir.Value
	if da := s.dx[0]; da != nil {
		read := s.CompareRowWithColumn(strictly(spec.Lower), da.Shape)
		if !spec.UnitDiagonal {
			read = s.Apply(ir.Or, read, s.CompareRowWithColumn(ir.EQ, da.Shape))
		}
		switch da = s.Where(read, da, 0); {
		case spec.Transpose && spec.Conjugate:
			da = s.adjoint(da)
		case spec.Transpose:
			da = s.transposed(da)
		}
		if spec.Left {
			moved = s.matmul(da, s.y[0])
		} else {
			moved = s.matmul(s.y[0], da)
		}
	}
	return one(s.solve(spec, s.x[0], s.sub(s.dx[1], moved)))
}

func transposeSolve(s *site, ct *ir.Value) []*ir.Value {
	if s.active[0] {
		return nil
	}
	a, spec := s.x[0], s.op.Attr.(ir.SolveSpec)
	if spec.Transpose && spec.Conjugate {
		a = s.Conj(a)
	}
	spec.Transpose, spec.Conjugate = !spec.Transpose, false
	return []*ir.Value{nil, s.solve(spec, a, ct)}
}

func choleskyJVP(s *site) []*ir.Value {
	lower, l := s.op.Attr.(ir.CholeskySpec).Lower, s.y[0]
	if !lower {
		l = s.adjoint(l)
	}
	inner := s.solve(ir.SolveSpec{Left: true, Lower: true}, l, s.hermitian(s.dx[0], lower))
	inner = s.solve(ir.SolveSpec{Lower: true, Transpose: true, Conjugate: true}, l, inner)
	dl := s.matmul(l, s.add(s.triangle(ir.GT, inner), s.triangle(ir.EQ, s.Mul(inner, 0.5))))
	if !lower {
		dl = s.adjoint(dl)
	}
	return one(dl)
}

func linalgJVP(s *site) []*ir.Value {
	switch spec := s.op.Attr.(ir.LinalgSpec); spec.Routine {
	case ir.LU:
		return one(s.luTangent(s.y[0], s.takeRows(s.dx[0], s.y[1])))
	case ir.QR:
		return s.reflectorTangents()
	case ir.HouseholderProduct:
		dq, _ := s.qrTangents(s.y[0], s.Emit(ir.Linalg, ir.LinalgSpec{Routine: ir.QR}, s.x)[0])
		return one(dq)
	case ir.Eigh:
		v, w := s.y[0], s.y[1]
		inner := s.matmul(s.matmul(s.adjoint(v), s.hermitian(s.dx[0], spec.Lower)), v)
		gaps := s.reciprocalOffDiagonal(s.sub(s.byColumn(w, v), s.byRow(w, v)))
		return []*ir.Value{s.matmul(v, s.Mul(gaps, inner)), s.realPart(s.diagonal(inner))}
	case ir.Eig:
		return s.eigTangents(spec)
	default:
		return s.svdTangents(spec)
	}
}

// takeRows swaps x's rows as the pivots say.
func (d deriver) takeRows(x, pivots *ir.Value) *ir.Value {
	axis := pivots.Rank() - 1
	rows := d.Iota(array.Of(array.Int32, x.Shape[:axis+1]...), axis)
	byStep := one(d.MoveAxis(pivots, axis, 0))
	// Each row's place is followed through the swaps. From the last one back, that gives its origin.
	origins := d.For(pivots.Shape[axis], one(rows), func(i *ir.Value, places []*ir.Value) []*ir.Value {
		step, place := d.sub(d.index(pivots.Shape[axis]-1), i), places[0]
		a, b := d.Splat(step, rows.Shape), d.Broadcast(d.rows(byStep, step)[0], rows.Shape, ir.Axes(axis))
		return one(d.Where(d.Compare(ir.EQ, place, a), b, d.Where(d.Compare(ir.EQ, place, b), a, place)))
	})[0]
	return d.takeAlong(x, d.Broadcast(origins, x.Shape, ir.Axes(axis+1)), axis)
}

// luTangent is that of packed factors L and U, given that of their product.
func (d deriver) luTangent(factors, da *ir.Value) *ir.Value {
	m, n := dims(factors)
	k := min(m, n)
	// Both are made square with rows or columns of the identity.
	l := d.triangle(ir.GT, d.widened(d.corner(factors, m, k), m, m))
	u := d.triangle(ir.LE, d.widened(d.corner(factors, k, n), n, n))
	l = d.add(l, d.identity(l))
	// A pivot in the last row divides nothing, and may be 0, so it is among them.
	added := d.Ge(d.Iota(array.Of(array.Int32, u.Shape...), u.Rank()-1), float64(m-1))
	u = d.Where(d.Apply(ir.And, d.CompareRowWithColumn(ir.EQ, u.Shape), added), d.like(u, 1), u)
	inner := d.solve(ir.SolveSpec{Left: true, Lower: true, UnitDiagonal: true}, l, da)
	below := d.triangle(ir.GT, d.solve(ir.SolveSpec{}, u, inner))
	return d.add(d.matmul(l, below), d.triangle(ir.LE, d.sub(inner, d.matmul(below, u))))
}

// factorised returns the matrix of whose QR factorisation op forms the thin Q, or nil.
// That Q is smooth in the matrix even where the reflectors between them are not.
func factorised(op *ir.Op) *ir.Value {
	if op.Kind != ir.Linalg || op.Attr.(ir.LinalgSpec).Routine != ir.HouseholderProduct {
		return nil
	}
	vectors, scales := op.Args[0], op.Args[1]
	if !scales.Is(ir.Linalg) || scales.Op.Attr.(ir.LinalgSpec).Routine != ir.QR || scales.Index != 1 {
		return nil
	}
	matrix := scales.Op.Args[0]
	if m, n := dims(matrix); vectors.Is(ir.Slice) && slices.Equal(vectors.Shape, withDims(matrix, m, min(m, n))) {
		if box := vectors.Op.Attr.(ir.SliceSpec); slices.Max(box.Start) == 0 && slices.Max(box.Stride) == 1 {
			vectors = vectors.Op.Args[0]
		}
	}
	if vectors != scales.Op.Results[0] {
		return nil
	}
	return matrix
}

// qrTangents gives those of the thin Q and of R, which is the top of packed.
func (s *site) qrTangents(q, packed *ir.Value) (dq, dr *ir.Value) {
	m, n := dims(packed)
	k, da := min(m, n), s.dx[0]
	r := s.triangle(ir.LE, s.corner(packed, k, n))
	scaled := s.solve(ir.SolveSpec{}, s.corner(r, k, k), s.corner(da, m, k))
	inner := s.matmul(s.adjoint(q), scaled)
	below := s.triangle(ir.GT, inner)
	rotation := s.sub(below, s.adjoint(below))
	if isComplex(inner) { // R's diagonal stays real.
		rotation = s.add(rotation, s.triangle(ir.EQ, s.imaginary(s.Apply(ir.Imag, inner))))
	}
	return s.add(s.matmul(q, s.sub(rotation, inner)), scaled), s.sub(s.matmul(s.adjoint(q), da), s.matmul(rotation, r))
}

// reflectorTangents uses that the reflectors are the L of I − Q = LU, and their scales U's diagonal.
func (s *site) reflectorTangents() []*ir.Value {
	packed, scales := s.y[0], s.y[1]
	m, n := dims(packed)
	k := min(m, n)
	vectors := s.corner(packed, m, k)
	q := s.Op(ir.Linalg, ir.LinalgSpec{Routine: ir.HouseholderProduct}, vectors, scales)
	dq, dr := s.qrTangents(q, packed)
	top := s.corner(q, k, k)
	u := s.solve(ir.SolveSpec{Left: true, Lower: true, UnitDiagonal: true}, s.corner(packed, k, k), s.sub(s.identity(top), top))
	u = s.Where(s.CompareRowWithColumn(ir.EQ, u.Shape), s.byRow(s.nonzero(scales), u), u) // A skipped reflection has none.
	both := s.luTangent(s.Where(s.CompareRowWithColumn(ir.GT, q.Shape), vectors, s.widened(u, m, k)), s.Neg(dq))
	return []*ir.Value{s.Where(s.CompareRowWithColumn(ir.GT, packed.Shape), s.widened(both, m, n), s.widened(dr, m, n)), s.diagonal(s.corner(both, k, k))}
}

// reflect multiplies Householder reflectors as I − V·T·Vᴴ, where T = (I + diag(τ)·upper(VᴴV))⁻¹·diag(τ).
func (d deriver) reflect(vectors, scales *ir.Value) *ir.Value {
	m, n := dims(vectors)
	k := scales.Shape[scales.Rank()-1]
	v := d.corner(vectors, m, k)
	v = d.add(d.triangle(ir.GT, v), d.identity(v))
	overlaps, top := d.matmul(d.adjoint(v), v), d.adjoint(d.corner(v, n, k))
	t := d.solve(ir.SolveSpec{Left: true, UnitDiagonal: true}, d.Mul(d.byRow(scales, overlaps), overlaps), d.Mul(d.byRow(scales, top), top))
	return d.sub(d.identity(vectors), d.matmul(v, t))
}

func (s *site) svdTangents(spec ir.LinalgSpec) []*ir.Value {
	da, factors := s.dx[0], s.y
	m, n := dims(da)
	k := min(m, n)
	if !spec.Vectors {
		factors = s.Emit(ir.Linalg, ir.LinalgSpec{Routine: ir.SVD, Vectors: true}, s.x)
	}
	values, u, v := factors[0], s.corner(factors[1], m, k), s.adjoint(s.corner(factors[2], k, n))
	inner := s.matmul(s.matmul(s.adjoint(u), da), v)
	ds := s.realPart(s.diagonal(inner))
	if !slices.Contains(s.wanted[1:], true) {
		return one(ds)
	}
	if spec.Full && (m > k && s.wanted[1] || n > k && s.wanted[2]) {
		s.refuse("the further singular vectors of a matrix that is not square are arbitrary: ask for the thin factors")
	}
	row, column := s.byRow(values, inner), s.byColumn(values, inner)
	gaps := s.reciprocalOffDiagonal(s.Mul(s.add(column, row), s.sub(column, row)))
	turn := func(x *ir.Value) *ir.Value { return s.Mul(gaps, s.add(x, s.adjoint(x))) }
	left := turn(s.Mul(inner, column))
	if isComplex(inner) { // U takes the whole change of phase.
		left = s.add(left, s.triangle(ir.EQ, s.Div(s.imaginary(s.Apply(ir.Imag, inner)), s.nonzero(column))))
	}
	du, dv := s.matmul(u, left), s.matmul(v, turn(s.Mul(inner, row)))
	// outside is the part of a change that leaves the span of a basis.
	outside := func(basis, change *ir.Value) *ir.Value {
		return s.Div(s.sub(change, s.matmul(basis, s.matmul(s.adjoint(basis), change))), s.byColumn(values, basis))
	}
	if m > k {
		du = s.add(du, outside(u, s.matmul(da, v)))
	}
	if n > k {
		dv = s.add(dv, outside(v, s.matmul(s.adjoint(da), u)))
	}
	return []*ir.Value{ds, du, s.adjoint(dv)}
}
