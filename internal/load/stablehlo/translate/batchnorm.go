package translate

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/mlir/syntax"
)

func init() {
	rules["stablehlo.batch_norm_inference"] = single(5, func(s *site) *ir.Value { return s.batchNorm().normalise(s.args[3], s.args[4]) })
	rules["stablehlo.batch_norm_training"] = rule{operands: 3, emit: func(s *site) []*ir.Value { return s.batchNorm().train() }}
	rules["stablehlo.batch_norm_grad"] = rule{operands: 5, emit: func(s *site) []*ir.Value { return s.batchNorm().gradients() }}
}

// batchNorm relates an operand to vectors that have an element for each of its features.
type batchNorm struct {
	*site
	x, scale *ir.Value
	feature  int
}

func (s *site) batchNorm() batchNorm {
	return batchNorm{s, s.args[0], s.args[1], s.axis(s.args[0], s.op.Int("feature_index"))}
}

func (n batchNorm) spread(vector *ir.Value) *ir.Value {
	return n.Broadcast(vector, n.x.Shape, []int{n.feature})
}

func (n batchNorm) sum(v *ir.Value) *ir.Value {
	return n.Reduce(ir.Add, v, ir.OtherAxes(v.Rank(), []int{n.feature})...)
}

func (n batchNorm) average(sum *ir.Value) *ir.Value {
	return n.Apply(ir.Div, sum, n.like(sum, float64(n.x.Len()/max(sum.Len(), 1))))
}

func (n batchNorm) centred(mean *ir.Value) *ir.Value { return n.Apply(ir.Sub, n.x, n.spread(mean)) }

func (n batchNorm) deviation(variance *ir.Value) *ir.Value {
	return n.Apply(ir.Sqrt, n.Apply(ir.Add, variance, n.like(variance, syntax.Get[float64](n.op, "epsilon"))))
}

func (n batchNorm) normalise(mean, variance *ir.Value) *ir.Value {
	gain := n.Apply(ir.Div, n.scale, n.deviation(variance))
	return n.Apply(ir.Add, n.Apply(ir.Mul, n.centred(mean), n.spread(gain)), n.spread(n.args[2]))
}

func (n batchNorm) train() []*ir.Value {
	mean := n.average(n.sum(n.x))
	centred := n.centred(mean)
	variance := n.average(n.sum(n.Apply(ir.Mul, centred, centred)))
	return []*ir.Value{n.normalise(mean, variance), mean, variance}
}

func (n batchNorm) gradients() []*ir.Value {
	deviation, outer := n.deviation(n.args[3]), n.args[4]
	standard := n.Apply(ir.Div, n.centred(n.args[2]), n.spread(deviation))
	ofScale, ofOffset := n.sum(n.Apply(ir.Mul, outer, standard)), n.sum(outer)
	explained := n.Apply(ir.Add, n.spread(n.average(ofOffset)), n.Apply(ir.Mul, standard, n.spread(n.average(ofScale))))
	ofOperand := n.Apply(ir.Mul, n.spread(n.Apply(ir.Div, n.scale, deviation)), n.Apply(ir.Sub, outer, explained))
	return []*ir.Value{ofOperand, ofScale, ofOffset}
}
