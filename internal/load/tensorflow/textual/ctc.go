package textual

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/load/dataflow"
	"github.com/weft/weft/internal/run/text"
	"github.com/weft/weft/internal/run/text/tfops"
)

func init() {
	define(rules, "CTCGreedyDecoder", func(n source) lowering {
		return ctc(tfops.Greedy{Merge: n.Bool("merge_repeated"), Blank: n.Int("blank_index")}, 1)
	})
	define(rules, "CTCBeamSearchDecoder", func(n source) lowering {
		op := tfops.BeamSearch{Width: n.Int("beam_width"), Paths: n.Int("top_paths"), Merge: n.Bool("merge_repeated")}
		require(0 < op.Paths && op.Paths <= op.Width, "it cannot give %d paths from a beam of %d", op.Paths, op.Width)
		return ctc(op, op.Paths)
	})
}

func ctc(op text.Op, paths int) lowering {
	step := text.Must(op)
	return func(s site, in values) values {
		logits := want(in[0], array.Float, 3)
		rows, steps := s.Dim(logits, 1), logits.Shape[0]
		results := []dataflow.Result{dataflow.Gives(logits.DType, rows, paths)}
		for i := range paths {
			results = append(results, sparse(array.Int64, dataflow.AtMost(2*i, steps*rows.Bound()), dataflow.AtMost(2*i+1, steps))...)
		}
		given := s.Step(step, values{logits, want(in[1], array.Signed, 1)}, results...)
		var lists [3]values
		for path := range slices.Chunk(given[1:], 3) {
			for i, x := range s.sparse(rows, path) {
				lists[i] = append(lists[i], x)
			}
		}
		return slices.Concat(lists[0], lists[1], lists[2], given[:1])
	}
}
