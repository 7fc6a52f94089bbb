package numeric

import (
	"math"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/open"
	"github.com/weft/weft/internal/load/tensorflow/node"
)

func init() {
	defineSeveral("NonMaxSuppression NonMaxSuppressionV2 NonMaxSuppressionV3 NonMaxSuppressionV4 NonMaxSuppressionV5", nonMaxSuppression)
	plain("NonMaxSuppressionWithOverlaps", func(s site, in values) value {
		scores, most := in[1], s.count(in[2])
		requireRank(scores, 1, "the scores")
		requireShape(in[0], []int{scores.Len(), scores.Len()}, "the overlaps")
		kept := s.once(func() values {
			kept, _ := s.Greedy(scores, s.Gt(scores, s.scalar(in[4])), min(most, scores.Len()), func(best, scores value) (_, _ value) {
				return scores, s.Gt(s.Take(in[0], 1, s.Reshape(best)), s.scalar(in[3]))
			})
			return values{kept}
		})[0]
		return s.SliceAxis(kept, 0, 0, s.int(s.found(kept)))
	})
	defineSeveral("CombinedNonMaxSuppression", combinedSuppression)
}

// found counts the positions on the last axis that come before the -1s.
func (b calc) found(kept value) value {
	return b.sum(b.Convert(b.Ge(kept, 0), array.Int32), kept.Rank()-1)
}

func (b calc) corners(boxes value) [4]value {
	return [4]value(b.unstack(b.Convert(boxes, array.Float32), -1))
}

func (s site) overlapThreshold(x value) value {
	x = s.scalar(x)
	s.c.Check(s.And(s.Ge(x, 0), s.Le(x, 1)), "the overlap threshold %v is not in [0, 1]", x)
	return x
}

// nonMaxSuppression serves five versions, each of which adds inputs to the last.
func nonMaxSuppression(n *node.Node) several {
	padded, outputs := flag(n, "pad_to_max_output_size"), n.NumOutputs()
	defaults := []float64{0, math.Inf(-1), 0} // the overlap threshold, the score threshold and the softness
	if n.Defines("iou_threshold") {
		defaults[0] = n.Float("iou_threshold")
	}
	return func(s site, in values) values {
		boxes, scores, most := in[0], s.Convert(in[1], array.Float32), s.count(in[2])
		requireRank(scores, 1, "the scores")
		boxes = s.conform(boxes, []open.Size{s.dim(scores, 0), open.Const(4)}, "the boxes")
		settings := ir.Each(defaults, func(x float64) value { return s.Scalar(array.Float32, x) })
		copy(settings, s.convertAll(array.Float32, ir.Each(in[3:], s.scalar)...))
		threshold, least, sigma := s.overlapThreshold(settings[0]), settings[1], settings[2]
		s.c.Check(s.Ge(sigma, 0), "the softness %v is negative", sigma)
		if !padded {
			most = min(most, scores.Len())
		}
		results := s.once(func() values {
			overlaps := s.Overlaps(s.corners(boxes), scores.Shape)
			kept, final := s.Greedy(scores, s.Gt(scores, least), most, func(best, scores value) (_, _ value) {
				overlap := overlaps(best)
				if outputs < 3 {
					return scores, s.Gt(overlap, threshold)
				}
				soft := s.Gt(sigma, 0)
				scores = s.Where(soft, s.Mul(scores, s.Exp(s.Mul(s.Square(overlap), s.Div(-0.5, sigma)))), scores)
				return scores, s.Where(soft, s.Le(scores, least), s.Gt(overlap, threshold))
			})
			return values{kept, final}
		})
		kept, count := results[0], s.found(results[0])
		switch {
		case padded || most == 0:
		case s.c.KeepsOpen() && scores.Len() > 0:
			kept = s.Lengths().Resize(kept, []open.Size{s.Lengths().Count(count, most)})
		default:
			kept = s.SliceAxis(kept, 0, 0, s.int(count))
		}
		if outputs == 3 {
			return values{s.Max(kept, 0), s.Convert(s.Where(s.Ge(kept, 0), s.TakeInRange(results[1], 0, kept), 0), in[1].DType), count}
		}
		return values{s.Max(kept, 0), count}[:outputs]
	}
}

func combinedSuppression(n *node.Node) several {
	padPerClass, clip := n.Bool("pad_per_class"), n.Bool("clip_boxes")
	return func(s site, in values) values {
		requireRank(in[0], 4, "the boxes")
		requireRank(in[1], 3, "the scores")
		batch, count, classes := in[1].Shape[0], in[1].Shape[1], in[1].Shape[2]
		perClass, total := s.count(in[2]), s.count(in[3])
		require(perClass > 0 && total > 0, "the limits must be positive")
		if padPerClass {
			total = min(total, perClass*classes)
		}
		perClass = min(perClass, count)
		if in[1].Len() == 0 {
			zeros := s.full(array.Float32, 0, batch, total)
			return values{s.full(array.Float32, 0, batch, total, 4), zeros, zeros, s.full(array.Int32, 0, batch)}
		}
		boxes, scores := s.MoveAxis(s.BroadcastTo(in[0], []int{batch, count, classes, 4}), 2, 1), s.MoveAxis(in[1], 2, 1)
		kept := s.Suppress(s.corners(boxes), scores, s.Gt(scores, s.scalar(in[5])), s.overlapThreshold(in[4]), perClass)

		// The best of all classes are chosen, from lists that are made long enough.
		none := math.Inf(-1)
		listed := func(x value, fill float64) value {
			return s.PadAxis(s.Reshape(x, batch, classes*perClass), 1, 0, max(total-classes*perClass, 0), s.Scalar(x.DType, fill))
		}
		top := s.topK(listed(s.Where(s.Ge(kept, 0), s.TakeAlong(scores, 2, kept), none), none), total)
		valid, class := s.Gt(top[0], none), s.Div(top[1], perClass)
		chosen := s.At(boxes, values{s.positions(class.Shape, 0), class, s.TakeAlong(listed(kept, 0), 1, top[1])})
		if clip {
			chosen = s.Clamp(chosen, 0, 1)
		}
		return values{
			s.Where(s.ExpandDims(valid, 2), chosen, 0), s.Where(valid, top[0], 0),
			s.Convert(s.Where(valid, class, 0), array.Float32), s.sum(s.Convert(valid, array.Int32), 1),
		}
	}
}
