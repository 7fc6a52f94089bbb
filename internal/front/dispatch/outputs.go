package dispatch

import (
	"cmp"
	"slices"
	"sort"
	"unsafe"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/front/trace"
	"github.com/weft/weft/internal/front/tree"
)

// outputs decides where a call's results go. A tensor that an earlier call returned
// is filled again; if the call also reads it, in spare memory that is swapped in afterwards.
type outputs struct {
	values []*trace.Value
	read   []bool // whether each value's elements are also an input
	claims []claim
}

// span is a range of addresses.
type span struct{ start, end uintptr }

func spanOf(data []byte) span {
	start := uintptr(unsafe.Pointer(unsafe.SliceData(data)))
	return span{start, start + uintptr(len(data))}
}

func (s span) overlaps(t span) bool { return max(s.start, t.start) < min(s.end, t.end) }

// claim is memory that belongs to one of the values.
type claim struct {
	span
	output int
	spare  bool
}

// choose appends to results the memory for a result of each type.
func (o *outputs) choose(types []array.Type, previous []*trace.Value, params, results [][]byte) [][]byte {
	for i, t := range types {
		if i < len(previous) && previous[i].Reusable(t) {
			o.values = append(o.values, previous[i])
			elements, spare := previous[i].Buffers()
			o.claim(*elements, i, false)
			o.claim(*spare, i, true)
		} else {
			o.values = append(o.values, trace.Result(t))
		}
		o.read = append(o.read, false)
	}
	if len(o.claims) > 1 {
		o.separate(types)
	}
	for _, param := range params {
		o.avoid(spanOf(param))
	}
	for i, v := range o.values {
		target, spare := v.Buffers()
		if o.read[i] {
			if *spare == nil {
				*spare = array.Alloc(len(*target))
			}
			target = spare
		}
		results = append(results, *target)
	}
	return results
}

func (o *outputs) claim(data []byte, output int, spare bool) {
	if len(data) > 0 {
		o.claims = append(o.claims, claim{spanOf(data), output, spare})
	}
}

// separate sorts the claims, and leaves a tensor that stands in two places to the first.
func (o *outputs) separate(types []array.Type) {
	slices.SortFunc(o.claims, func(a, b claim) int { return cmp.Or(cmp.Compare(a.start, b.start), a.output-b.output) })
	distinct := o.claims[:1]
	for _, c := range o.claims[1:] {
		if c.start != distinct[len(distinct)-1].start {
			distinct = append(distinct, c)
		} else if !c.spare {
			o.values[c.output] = trace.Result(types[c.output])
		}
	}
	o.claims = distinct
}

// avoid keeps results out of an input's memory, which lies within one claim at most.
func (o *outputs) avoid(input span) {
	i := sort.Search(len(o.claims), func(i int) bool { return o.claims[i].end > input.start })
	if i == len(o.claims) || !o.claims[i].overlaps(input) {
		return
	}
	if c := o.claims[i]; c.spare {
		_, spare := o.values[c.output].Buffers()
		*spare = nil
	} else {
		o.read[c.output] = true
	}
}

// commit makes the results visible in the tensors that were also read.
func (o *outputs) commit() {
	for i, v := range o.values {
		if o.read[i] {
			elements, spare := v.Buffers()
			*elements, *spare = *spare, *elements
		}
	}
}

func (o *outputs) reset() {
	tree.Empty(&o.values)
	o.read = o.read[:0]
	o.claims = o.claims[:0]
}
