package compose

import (
	"math"
	"math/bits"
	"slices"
)

const (
	// mostSearched is the most terms whose every order of contraction is weighed, which takes 3ⁿ steps.
	mostSearched = 8
	// mostCompared is the most terms among which the greedy rule looks for a pair.
	mostCompared = 64
)

// network is what the order of contraction depends on. A set of terms is a mask with a bit for each.
type network []index

// index is a label of a network.
type index struct {
	length float64 // for an open axis, its bound
	terms  uint64  // that have it
	isKept bool    // by the result, or by a term outside the network
}

func networkOf(terms []term, kept []int) (n network) {
	places := map[int]int{}
	for i, t := range terms {
		for axis, l := range t.labels {
			if _, found := places[l]; !found {
				places[l], n = len(n), append(n, index{length: float64(t.value.Shape[axis]), isKept: slices.Contains(kept, l)})
			}
			n[places[l]].terms |= 1 << i
		}
	}
	return n
}

// remainsIn reports whether the contraction of a set still has an axis for x.
func (x index) remainsIn(set uint64) bool { return x.terms&set != 0 && (x.isKept || x.terms&^set != 0) }

// work is the number of multiplications in the product of two contracted sets. With one set twice, it is that set's size.
func (n network) work(left, right uint64) float64 {
	work := 1.0
	for _, x := range n {
		if x.remainsIn(left) || x.remainsIn(right) {
			work *= x.length
		}
	}
	return work
}

// cheapestSplits gives, for each set of count terms, the left operand of the last product in its cheapest order.
// Of equal orders it takes that from left to right.
func (n network) cheapestSplits(count int) []uint64 {
	lefts, costs := make([]uint64, 1<<count), make([]float64, 1<<count)
	for set := uint64(1); set < 1<<count; set++ {
		others := set &^ (1 << (bits.Len64(set) - 1)) // The last term is on the right.
		for left := others; left != 0; left = (left - 1) & others {
			if cost := costs[left] + costs[set^left] + n.work(left, set^left); left == others || cost < costs[set] {
				lefts[set], costs[set] = left, cost
			}
		}
	}
	return lefts
}

// greedyPair returns the two of count terms whose product frees the most memory, and of those the cheapest. An outer product comes last.
func (n network) greedyPair(count int) (first, second int) {
	size := func(set uint64) float64 { return n.work(set, set) }
	first, second, least := 0, 1, []float64{math.Inf(1)}
	for j := range count {
		for i := range j {
			x, y := uint64(1)<<i, uint64(1)<<j
			shares := slices.ContainsFunc(n, func(l index) bool { return l.terms&(x|y) == x|y })
			if score := []float64{size(x|y) - size(x) - size(y), n.work(x, y)}; shares && slices.Compare(score, least) < 0 {
				first, second, least = i, j, score
			}
		}
	}
	return first, second
}

// contractAll multiplies terms in the order with the fewest multiplications. While they are too many to search, it is greedy.
func (b Builder) contractAll(terms []term, output []int) term {
	// needed lists the labels of the output and of the terms outside a set.
	needed := func(set uint64) []int {
		labels := slices.Clone(output)
		for i, t := range terms {
			if set>>i&1 == 0 {
				labels = append(labels, t.labels...)
			}
		}
		return labels
	}
	for len(terms) > mostSearched {
		count := min(len(terms), mostCompared)
		i, j := networkOf(terms[:count], needed(1<<count-1)).greedyPair(count)
		terms[i] = b.contract(terms[i], terms[j], needed(1<<i|1<<j))
		terms = slices.Delete(terms, j, j+1)
	}
	lefts := networkOf(terms, output).cheapestSplits(len(terms))
	var product func(set uint64) term
	product = func(set uint64) term {
		if left := lefts[set]; left != 0 {
			return b.contract(product(left), product(set^left), needed(set))
		}
		return terms[bits.TrailingZeros64(set)]
	}
	return product(1<<len(terms) - 1)
}
