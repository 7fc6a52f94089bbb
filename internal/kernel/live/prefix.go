package live

import (
	"cmp"
	"math"
	"slices"

	"github.com/weft/weft/internal/base/arith"
	"github.com/weft/weft/internal/ir"
)

// length is (scale·of + offset) / divisor, rounded down, or 0 if that is negative. of is an Int32 scalar from 0 to most.
type length struct {
	of                           *ir.Value
	most, scale, offset, divisor int
}

// prefix is the first elements along an axis, as many as the greatest of some lengths. nil stands for all elements.
type prefix []length

// mostLengths is the most that a prefix is made of. One that needs more takes all elements.
const mostLengths = 4

// prefixOf is the prefix of a length along an axis of that size. A constant gives none.
func prefixOf(n *ir.Value, dim int) prefix {
	if n.Is(ir.Constant) {
		return nil
	}
	return prefix{{of: n, most: dim, scale: 1, divisor: 1}}
}

// mapped changes each length, and puts it in lowest terms. It gives up on one that might overflow an Int32.
func (p prefix) mapped(change func(*length)) prefix {
	const limit = 1 << 30
	var result prefix
	for _, l := range p {
		change(&l)
		g := arith.GCD(l.scale, l.divisor)
		l.scale, l.offset, l.divisor = l.scale/g, (l.offset-(l.offset%g+g)%g)/g, l.divisor/g
		if float64(l.scale)*float64(l.most) >= limit || max(l.offset, -l.offset, l.divisor) >= limit {
			return nil
		}
		result = append(result, l)
	}
	return result
}

// times is a prefix of at least scale·p + offset elements. It has exactly that many if scale is 1.
func (p prefix) times(scale, offset int) prefix {
	if max(scale, offset, -offset) > math.MaxInt32 {
		return nil
	}
	return p.mapped(func(l *length) { l.scale, l.offset = l.scale*scale, l.offset*scale+offset*l.divisor })
}

// over is p divided by a number, rounded up.
func (p prefix) over(divisor int) prefix {
	if divisor > math.MaxInt32 {
		return nil
	}
	return p.mapped(func(l *length) { l.offset, l.divisor = l.offset+(divisor-1)*l.divisor, l.divisor*divisor })
}

// join is the longer of two prefixes.
func (p prefix) join(q prefix) prefix {
	if p == nil || q == nil {
		return nil
	}
	all := slices.SortedFunc(slices.Values(slices.Concat(p, q)), func(a, b length) int {
		return cmp.Or(cmp.Compare(a.of.ID, b.of.ID), cmp.Compare(a.scale, b.scale), cmp.Compare(a.divisor, b.divisor), cmp.Compare(b.offset, a.offset))
	})
	all = slices.CompactFunc(all, func(a, b length) bool { return a.of == b.of && a.scale == b.scale && a.divisor == b.divisor })
	if len(all) > mostLengths {
		return nil
	}
	return all
}

// isWithin reports whether p is sure to have at most n elements.
func (p prefix) isWithin(n *ir.Value) bool {
	return p != nil && !slices.ContainsFunc(p, func(l length) bool { return l.of != n || l.scale > l.divisor || l.offset >= l.divisor })
}
