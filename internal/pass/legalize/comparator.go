package legalize

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// sortKey is a scalar that a comparator computes from the first of the two elements, and orders them by.
type sortKey struct {
	value                  *ir.Value
	descending, totalOrder bool
}

// comparator reads the region of a Sort.
type comparator struct {
	*ir.Region
	inside   map[*ir.Op]bool
	mirrored map[[2]*ir.Value]bool
}

func readComparator(r *ir.Region) *comparator {
	c := &comparator{Region: r, inside: map[*ir.Op]bool{}, mirrored: map[[2]*ir.Value]bool{}}
	for _, op := range r.Ops {
		c.inside[op] = true
	}
	return c
}

// keys lists, most significant first, the keys whose lexicographic order less is. It is nil if there are none such.
func (c *comparator) keys(less *ir.Value) []sortKey {
	if key, _ := c.key(less); key != nil {
		return []sortKey{*key}
	}
	if !less.Is(ir.Or) {
		return nil
	}
	// The form is a < b || a == b && rest.
	for i, decides := range less.Op.Args {
		key, ties := c.key(decides)
		otherwise := less.Op.Args[1-i]
		if key == nil || !otherwise.Is(ir.And) {
			continue
		}
		if at := slices.IndexFunc(otherwise.Op.Args, ties); at >= 0 {
			if rest := c.keys(otherwise.Op.Args[1-at]); rest != nil {
				return append([]sortKey{*key}, rest...)
			}
			return nil
		}
	}
	return nil
}

// key recognises key(a) < key(b) or its reverse, and also gives the pattern of key(a) == key(b).
func (c *comparator) key(less *ir.Value) (*sortKey, pattern) {
	if !less.Is(ir.Compare) {
		return nil, nil
	}
	order, x, y := less.Op.Attr.(ir.Comparison), less.Op.Args[0], less.Op.Args[1]
	descending := order.Direction == ir.GT
	if !c.mirrors(x, y) {
		x, y, descending = y, x, !descending
	}
	if order.Direction != ir.LT && order.Direction != ir.GT || !c.mirrors(x, y) {
		return nil, nil
	}
	return &sortKey{x, descending, order.TotalOrder}, compares(ir.Comparison{Direction: ir.EQ, TotalOrder: order.TotalOrder}, x, y)
}

func (c *comparator) isParam(v *ir.Value) bool {
	return v.Index < len(c.Params) && c.Params[v.Index] == v
}

// mirrors reports whether x is an elementwise function of the first element, and y the same of the second.
func (c *comparator) mirrors(x, y *ir.Value) bool {
	switch {
	case c.isParam(x):
		return x.Index%2 == 0 && y == c.Params[x.Index+1]
	case x.Is(ir.Constant) && y.Is(ir.Constant):
		return x.Equal(y.Type) && slices.Equal(x.Literal().Data, y.Literal().Data)
	case !c.inside[x.Op]:
		return x == y
	case !y.Is(x.Op.Kind) || !x.Op.Kind.Elementwise() && (!x.Is(ir.Bitcast) || x.Op.Args[0].Rank() > 0):
		return false
	}
	pair := [2]*ir.Value{x, y}
	same, seen := c.mirrored[pair]
	if !seen {
		same = x.Op.Attr == y.Op.Attr && slices.EqualFunc(x.Op.Args, y.Op.Args, c.mirrors)
		c.mirrored[pair] = same
	}
	return same
}

// evaluate computes a value that mirrors another for all elements of the operands at once.
func (l *lowering) evaluate(c *comparator, v *ir.Value, operands []*ir.Value, done map[*ir.Value]*ir.Value) *ir.Value {
	switch shape := operands[0].Shape; {
	case done[v] != nil:
	case c.isParam(v):
		done[v] = operands[v.Index/2]
	case v.Is(ir.Constant):
		done[v] = l.Splat(l.Constant(v.Literal()), shape)
	case !c.inside[v.Op]:
		done[v] = l.Splat(l.Lookup(v), shape)
	default:
		args := make([]*ir.Value, len(v.Op.Args))
		for i, arg := range v.Op.Args {
			args[i] = l.evaluate(c, arg, operands, done)
		}
		done[v] = l.Op(v.Op.Kind, v.Op.Attr, args...)
	}
	return done[v]
}

// unsignedKey maps x to Uint32s, or Uint64s if it has 64 bits, in the same order.
func (l *lowering) unsignedKey(x *ir.Value, totalOrder bool) *ir.Value {
	signed, unsigned := array.Int32, array.Uint32
	if x.DType.Size() == 8 {
		signed, unsigned = array.Int64, array.Uint64
	}
	if x.DType.Is(array.Boolean | array.Unsigned) {
		return l.Convert(x, unsigned)
	}
	flip := l.Splat(l.Constant(array.ScalarBits(signed, signBit(signed))), x.Shape)
	if x.DType.Is(array.Signed) {
		return l.Op(ir.Bitcast, ir.ElementType(unsigned), l.Apply(ir.Xor, l.Convert(x, signed), flip))
	}
	width := signed
	if isHalf(x) {
		width = array.Int16
	}
	bits := l.Convert(l.Op(ir.Bitcast, ir.ElementType(width), x), signed)
	if !totalOrder {
		// The zeros are equal. NaNs, which such a comparator leaves in no order, rank above all else.
		bits = l.Apply(ir.Select, l.Compare(ir.EQ, x, l.Full(x.Type, 0)), l.Full(bits.Type, 0), bits)
		bits = l.Apply(ir.Select, l.Compare(ir.NE, x, x), l.Apply(ir.Not, flip), bits)
	}
	negative := l.Apply(ir.ShiftRightArithmetic, bits, l.Full(bits.Type, float64(8*signed.Size()-1)))
	return l.Op(ir.Bitcast, ir.ElementType(unsigned), l.Apply(ir.Xor, bits, l.Apply(ir.Or, negative, flip)))
}
