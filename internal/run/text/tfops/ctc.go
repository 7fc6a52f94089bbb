package tfops

import (
	"cmp"
	"container/heap"
	"math"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/run/text"
)

// A CTC decoder takes logits of shape [time, batch, classes] and each row's length.
// It gives the scores, of shape [batch, paths], and then the labels of each path as Sparse does.

func init() {
	text.Register[Greedy]("tf.CTCGreedyDecoder")
	text.Register[BeamSearch]("tf.CTCBeamSearchDecoder")
}

type path struct {
	labels []int64
	score  float64
}

// frames visits the logits of one row at each time.
type frames = func(yield func([]float64) bool)

func decoding(count int, decode func(row frames) []path) (text.Kernel, error) {
	return kernel(func(in arrays) arrays {
		x, lengths := in[0], in[1]
		batch, logits := x.Shape[1], make([]float64, x.Shape[2])
		require(lengths.Len() == batch && len(logits) > 0, "logits of shape %v do not suit %d lengths", x.Shape, lengths.Len())
		scores := array.New(array.Of(x.DType, batch, count))
		labels, splits := make([][]int64, count), slices.Repeat([]Splits{{0}}, count)
		for row := range batch {
			length := int(lengths.Int(row))
			require(length <= x.Shape[0], "the length %d is above the %d steps", length, x.Shape[0])
			for i, found := range decode(func(yield func([]float64) bool) {
				for t, more := 0, true; more && t < length; t++ {
					for class := range logits {
						logits[class] = x.Float((t*batch+row)*len(logits) + class)
					}
					more = yield(logits)
				}
			}) {
				scores.SetFloat(row*count+i, found.score)
				labels[i] = append(labels[i], found.labels...)
				splits[i] = append(splits[i], len(labels[i]))
			}
		}
		out := arrays{scores}
		for i, all := range labels {
			out = append(out, Sparse(array.From(all, len(all)), splits[i])...)
		}
		return out
	})
}

// Greedy takes the best class at each time. Its score is the negated sum of their logits.
type Greedy struct {
	Merge bool
	Blank int // A negative one counts from the end.
}

// Kernel implements text.Op.
func (g Greedy) Kernel() (text.Kernel, error) {
	return decoding(1, func(row frames) []path {
		var p path
		previous := -1
		for logits := range row {
			n, best := len(logits), 0
			require(-n <= g.Blank && g.Blank < n, "the blank %d is not among the %d classes", g.Blank, n)
			for class, logit := range logits {
				if logit > logits[best] {
					best = class
				}
			}
			if best != (g.Blank+n)%n && (!g.Merge || best != previous) {
				p.labels = append(p.labels, int64(best))
			}
			previous, p.score = best, p.score-logits[best]
		}
		return []path{p}
	})
}

// BeamSearch is prefix beam search, with the last class as the blank. Its scores are log probabilities.
type BeamSearch struct {
	Width, Paths int
	Merge        bool
}

// Kernel implements text.Op.
func (b BeamSearch) Kernel() (text.Kernel, error) {
	return decoding(b.Paths, func(row frames) (paths []path) {
		kept := beam{{label: -1, now: chances{blank: 0, label: never, total: 0}}}
		for logits := range row {
			kept = kept.advance(logits, b.Width)
		}
		require(len(kept) >= b.Paths, "it found only %d of %d paths", len(kept), b.Paths)
		kept.sort()
		for _, p := range kept[:b.Paths] {
			found := path{score: p.now.total}
			for ; p.parent != nil; p = p.parent {
				found.labels = append(found.labels, int64(p.label))
			}
			slices.Reverse(found.labels)
			if b.Merge {
				found.labels = slices.Compact(found.labels)
			}
			paths = append(paths, found)
		}
		return paths
	})
}

// chances are the log probabilities of a prefix: that it ends in a blank, in its last label, or in either.
type chances struct{ blank, label, total float64 }

var (
	never      = math.Inf(-1)
	impossible = chances{never, never, never}
)

// prefix is a node in the tree of label sequences. It is in the beam unless it is now impossible.
type prefix struct {
	parent      *prefix
	label       int
	children    map[int]*prefix
	before, now chances
}

// leadsTo is the chance, before this step, of the alignments to which label can be added. A repeat needs a blank between.
func (p *prefix) leadsTo(label int) float64 {
	if label == p.label {
		return p.before.blank
	}
	return p.before.total
}

func logAdd(x, y float64) float64 {
	if min(x, y) == never {
		return max(x, y)
	}
	return max(x, y) + math.Log1p(math.Exp(-math.Abs(x-y)))
}

// beam is a heap with the least likely prefix first.
type beam []*prefix

func (b beam) Len() int           { return len(b) }
func (b beam) Less(i, j int) bool { return b[i].now.total < b[j].now.total }
func (b beam) Swap(i, j int)      { b[i], b[j] = b[j], b[i] }
func (b *beam) Push(p any)        { *b = append(*b, p.(*prefix)) }

func (b *beam) Pop() (last any) {
	last, *b = (*b)[len(*b)-1], (*b)[:len(*b)-1]
	return last
}

func (b beam) sort() {
	slices.SortStableFunc(b, func(p, q *prefix) int { return cmp.Compare(q.now.total, p.now.total) })
}

// advance takes in one time step. It prunes in TensorFlow's order, on which the result depends.
func (b beam) advance(logits []float64, width int) beam {
	most, sum, blank := slices.Max(logits), 0.0, len(logits)-1
	for _, logit := range logits {
		sum += math.Exp(logit - most)
	}
	norm := most + math.Log(sum)
	b.sort()
	for _, p := range b {
		p.before = p.now
	}
	for _, p := range b {
		if p.parent != nil {
			if p.parent.now.total != never {
				p.now.label = logAdd(p.now.label, p.parent.leadsTo(p.label))
			}
			p.now.label += logits[p.label] - norm
		}
		p.now.blank = p.before.total + logits[blank] - norm
		p.now.total = logAdd(p.now.blank, p.now.label)
	}
	next := slices.Clone(b)
	heap.Init(&next)
	admits := func(chance float64) bool { return chance > never && (len(next) < width || chance > next[0].now.total) }
	for _, p := range b {
		if !admits(p.before.total) {
			continue
		}
		for label, logit := range logits[:blank] {
			child, chance := p.children[label], logit-norm+p.leadsTo(label)
			switch {
			case child != nil && child.now.total != never:
			case admits(chance):
				if len(next) == width {
					heap.Pop(&next).(*prefix).now = impossible
				}
				child = p.child(label)
				child.now = chances{never, chance, chance}
				heap.Push(&next, child)
			case child != nil:
				child.before = impossible
			}
		}
	}
	return next
}

func (p *prefix) child(label int) *prefix {
	if p.children == nil {
		p.children = map[int]*prefix{}
	}
	if p.children[label] == nil {
		p.children[label] = &prefix{parent: p, label: label, before: impossible}
	}
	return p.children[label]
}
