package codegen

import (
	"math"
	"math/bits"
	"slices"

	"github.com/weft/weft/internal/base/arith"
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/kernel/kir"
	"github.com/weft/weft/internal/kernel/plan"
	"github.com/weft/weft/internal/machine/mir"
	"github.com/weft/weft/internal/machine/vectorize"
)

// Where loops have limits, only the units that have work are numbered. The schedule
// counts them, and the kernel takes a unit's number apart by the same counts.

// counter emits the counts that follow from limits.
type counter struct {
	*mir.Builder
	// steps gives the steps of a variable that isCounted.
	steps func(v *kir.Atom) mir.Value
}

// isCounted reports whether a variable has a limit that the schedule can read.
func isCounted(v *kir.Atom) bool {
	return v.Limit != nil && (v.Limit.Length.Op == kir.Const || v.Limit.Length.Op == kir.Load && v.Limit.Length.Index.IsConst())
}

func counterOf(e *vectorize.Emitter) counter { return counter{e.Builder, e.Steps} }

// counterOver returns a counter for the variables of nests. address gives that of a buffer of one, and lead is the unit of their chain.
func counterOver(b *mir.Builder, nests []*plan.Nest, address func(nest, buffer int) mir.Value, lead mir.Value) counter {
	return counter{b, func(v *kir.Atom) mir.Value {
		i := slices.IndexFunc(nests, func(n *plan.Nest) bool { return slices.Contains(n.Atoms, v) })
		node, leads := v.Limit.Length, nests[i].Lead
		length := b.Int(int(node.Int()))
		if node.Op == kir.Load {
			length = b.Load(4, mir.Address{Base: address(i, node.Buffer), Disp: 4 * node.Index.Const})
		}
		return vectorize.StepsWithin(b, v, length, func(v *kir.Atom) mir.Value { return digits(b, lead, stepsOf(leads))[slices.Index(leads, v)] })
	}}
}

// count is a number from 1 to most.
type count struct {
	value mir.Value
	most  int
	// With a reciprocal, a quotient is the product with it, shifted.
	reciprocal mir.Value
	shift      int
}

func (c counter) fixed(n int) count { return count{value: c.Int(n), most: n} }

// cover is how many tiles of a size cover a number of steps, which is at most most.
func (c counter) cover(steps mir.Value, most, tile int) count {
	if most <= tile {
		return c.fixed(1)
	}
	tiles := c.Quotient(c.Imm(mir.Add, steps, tile-1), tile, most+tile)
	return count{value: c.Imm(mir.Max, tiles, 1), most: arith.CeilDiv(most, tile)}
}

// tiles is how many tiles of a size cover the steps of v.
func (c counter) tiles(v *kir.Atom, tile int) count {
	if !isCounted(v) {
		return c.fixed(arith.CeilDiv(v.Steps(), tile))
	}
	return c.cover(c.steps(v), v.Steps(), tile)
}

func (c counter) each(vars []*kir.Atom) []count {
	counts := make([]count, len(vars))
	for i, v := range vars {
		counts[i] = c.tiles(v, 1)
	}
	return counts
}

// leading is the number of steps of vars up to the last that may be live.
func (c counter) leading(vars []*kir.Atom) count {
	if len(vars) == 0 {
		return c.fixed(1)
	}
	return c.product(c.tiles(vars[0], 1), c.fixed(kir.Steps(vars[1:])))
}

func (c counter) product(counts ...count) count {
	total := c.fixed(1)
	for _, n := range counts {
		total = count{value: c.Op(mir.Mul, total.value, n.value), most: total.most * n.most}
	}
	return total
}

func (c counter) greater(x, y count) count {
	return count{value: c.Op(mir.Max, x.value, y.value), most: max(x.most, y.most)}
}

// inverted returns counts that are quicker to divide by, for splitting many numbers.
func (c counter) inverted(counts []count) []count {
	counts, numberBits := slices.Clone(counts), bits.Len(uint(c.product(counts...).most))
	for i := 1; i < len(counts); i++ {
		n := &counts[i]
		// As in mir's Quotient, the rounded-up reciprocal errs by less than the quotient can show.
		n.shift = numberBits + bits.Len(uint(n.most))
		if _, known := c.Known(n.value); !known && numberBits+n.shift < bits.Len(math.MaxInt) {
			n.reciprocal = c.Imm(mir.Add, c.Op(mir.DivU, c.Int(1<<n.shift), n.value), 1)
		}
	}
	return counts
}

// split is digits for radices that are known at run time.
func (c counter) split(number mir.Value, radices []count) []mir.Value {
	bounds, varies := make([]int, len(radices)), false
	for i, radix := range radices {
		n, known := c.Known(radix.value)
		bounds[i], varies = radix.most, varies || i > 0 && (!known || n != radix.most)
	}
	if !varies {
		return digits(c.Builder, number, bounds)
	}
	values := make([]mir.Value, len(radices))
	for i := len(radices) - 1; i > 0; i-- {
		var above mir.Value
		if n, known := c.Known(radices[i].value); known {
			above = c.Quotient(number, n, array.Count(bounds[:i+1])-1)
		} else if radices[i].reciprocal != 0 {
			above = c.Imm(mir.Shr, c.Op(mir.Mul, number, radices[i].reciprocal), radices[i].shift)
		} else {
			above = c.Op(mir.DivU, number, radices[i].value)
		}
		values[i], number = c.Op(mir.Sub, number, c.Op(mir.Mul, above, radices[i].value)), above
	}
	values[0] = number
	return values
}

// join undoes digits.
func join(b *mir.Builder, values []mir.Value, radices []int) mir.Value {
	number := b.Int(0)
	for i, value := range values {
		number = b.Op(mir.Add, b.Imm(mir.Mul, number, radices[i]), value)
	}
	return number
}

// bindCounted gives vars the values that a number counts, if each takes as many steps as its count says.
func bindCounted(e *vectorize.Emitter, vars []*kir.Atom, counts []count, number mir.Value) []mir.Value {
	values := counterOf(e).split(number, counts)
	for i, value := range values {
		e.Bind(vars[i], value)
	}
	return values
}
