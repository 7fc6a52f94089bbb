package compose

import (
	"slices"
	"strings"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/open"
)

// term is a tensor with a label for each axis. The axes under an ellipsis have
// negative labels, counted from the last.
type term struct {
	value  *ir.Value
	labels []int
}

// Einsum contracts operands as a specification such as "ij,jk->ik" says, in an order that it chooses.
func (b Builder) Einsum(spec string, operands []*ir.Value) *ir.Value {
	terms, output := parseEinsum(spec, operands)
	sizes := b.labelSizes(terms)
	for i, t := range terms {
		terms[i] = b.oneAxisEach(term{b.broadcastTo(t.value, ir.Each(t.labels, func(l int) open.Size { return sizes[l] })), t.labels})
	}
	result := b.sumOut(b.contractAll(terms, output), output)
	return b.Transpose(result.value, positionsOf(output, result.labels)...)
}

func parseEinsum(spec string, operands []*ir.Value) (terms []term, output []int) {
	inputs, outputText, explicit := strings.Cut(strings.ReplaceAll(spec, " ", ""), "->")
	texts := strings.Split(inputs, ",")
	if len(texts) != len(operands) {
		fail("%q describes %d operands, not %d", spec, len(texts), len(operands))
	}
	var all []int
	for i, text := range texts {
		labels := parseLabels(text, operands[i].Rank()-len(text)+len("..."))
		if len(labels) != operands[i].Rank() {
			fail("%q does not describe operand %d, of rank %d", text, i, operands[i].Rank())
		}
		terms, all = append(terms, term{operands[i], labels}), append(all, labels...)
	}
	slices.Sort(all)
	if !explicit {
		once := func(l int) bool { return l < 0 || !slices.Contains(all[slices.Index(all, l)+1:], l) }
		return terms, keep(slices.Compact(slices.Clone(all)), once)
	}
	output = parseLabels(outputText, -slices.Min(append(all, 0)))
	for i, l := range output {
		if !slices.Contains(all, l) || slices.Contains(output[:i], l) {
			fail("the result's label %q is repeated, or is in no operand", rune(l))
		}
	}
	return terms, output
}

// parseLabels reads letters and at most one ellipsis, which stands for that many axes.
func parseLabels(text string, ellipsisAxes int) []int {
	var labels []int
	letters := func(part string) {
		for _, c := range part {
			if (c < 'a' || c > 'z') && (c < 'A' || c > 'Z') {
				fail("%q must consist of letters and at most one ellipsis", text)
			}
			labels = append(labels, int(c))
		}
	}
	before, after, found := strings.Cut(text, "...")
	letters(before)
	for i := ellipsisAxes; found && i > 0; i-- {
		labels = append(labels, -i)
	}
	letters(after)
	return labels
}

// labelSizes gives the length to which the axes of each label broadcast.
func (b Builder) labelSizes(terms []term) map[int]open.Size {
	lengths, sizes := b.Lengths(), map[int]open.Size{}
	for _, t := range terms {
		for axis, l := range t.labels {
			own := lengths.Dim(t.value, axis)
			switch size, known := sizes[l]; {
			case !known:
				sizes[l] = own
			case size.IsConst() && own.IsConst() && !size.Same(own) && !size.Is(1) && !own.Is(1):
				fail("axes with the same label have lengths %v and %v", size, own)
			default:
				sizes[l] = lengths.Common(size, own)
			}
		}
	}
	return sizes
}

func keep(labels []int, wanted func(int) bool) []int {
	return slices.DeleteFunc(slices.Clone(labels), func(l int) bool { return !wanted(l) })
}

func positionsOf(labels, within []int) []int {
	positions := make([]int, len(labels))
	for i, l := range labels {
		positions[i] = slices.Index(within, l)
	}
	return positions
}

// oneAxisEach leaves one axis for each label that t repeats.
func (b Builder) oneAxisEach(t term) term {
	for axis, l := range slices.Backward(t.labels) {
		if first := slices.Index(t.labels, l); first < axis {
			b.Lengths().PinAxes("it takes a diagonal", t.value, first, axis)
			onDiagonal := b.Eq(b.positions(t.value, first), b.positions(t.value, axis))
			masked := b.Where(onDiagonal, t.value, b.Scalar(t.value.DType, 0))
			t = term{b.Fold(ir.Add, masked, []int{axis}), slices.Concat(t.labels[:axis], t.labels[axis+1:])}
		}
	}
	return t
}

// sumOut sums over the axes whose labels are not needed.
func (b Builder) sumOut(t term, needed []int) term {
	kept := keep(t.labels, func(l int) bool { return slices.Contains(needed, l) })
	if len(kept) == len(t.labels) {
		return t
	}
	return term{b.Fold(ir.Add, t.value, ir.OtherAxes(len(t.labels), positionsOf(kept, t.labels))), kept}
}

func (b Builder) contract(x, y term, needed []int) term {
	x, y = b.sumOut(x, slices.Concat(needed, y.labels)), b.sumOut(y, slices.Concat(needed, x.labels))
	shared := keep(x.labels, func(l int) bool { return slices.Contains(y.labels, l) })
	batch := keep(shared, func(l int) bool { return slices.Contains(needed, l) })
	summed := keep(shared, func(l int) bool { return !slices.Contains(needed, l) })
	free := keep(slices.Concat(x.labels, y.labels), func(l int) bool { return !slices.Contains(shared, l) })
	return term{b.Op(ir.Dot, ir.DotSpec{
		LeftBatch: positionsOf(batch, x.labels), RightBatch: positionsOf(batch, y.labels),
		LeftContract: positionsOf(summed, x.labels), RightContract: positionsOf(summed, y.labels),
	}, x.value, y.value), slices.Concat(batch, free)}
}
