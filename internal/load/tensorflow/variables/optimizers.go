package variables

import "github.com/weft/weft/internal/ir"

// optimizers goes by what follows "Apply" in an op's name.
var optimizers = map[string]optimizer{
	"GradientDescent":         {1, func(s step) { s.descend(s.get("alpha").Mul(s.get("grad"))) }},
	"ProximalGradientDescent": {1, func(s step) { proximal(s, s.get("alpha")) }},
	"Momentum":                {2, momentum},
	"KerasMomentum":           {2, kerasMomentum},
	"Adagrad":                 {2, adagrad},
	"AdagradV2":               {2, adagrad},
	"ProximalAdagrad":         {2, proximalAdagrad},
	"AdagradDA":               {3, dualAveraging},
	"Adadelta":                {3, adadelta},
	"Ftrl":                    {3, ftrl},
	"FtrlV2":                  {3, ftrl},
	"Adam":                    {3, adam},
	"AdamWithAmsgrad":         {4, adam},
	"AdaMax":                  {3, adaMax},
	"RMSProp":                 {3, rmsProp},
	"CenteredRMSProp":         {4, rmsProp},
	"AddSign":                 {2, bySign},
	"PowerSign":               {2, bySign},
}

func proximal(s step, rate term) {
	moved := s.get("var").Sub(rate.Mul(s.get("grad")))
	s.set("var", shrink(moved, rate.Mul(s.get("l1"))).Div(rate.Like(1).Add(rate.Mul(s.get("l2")))))
}

func momentum(s step) {
	grad, decay := s.get("grad"), s.get("momentum")
	direction := s.set("accum", s.get("accum").Mul(decay).Add(grad))
	if s.flags["use_nesterov"] {
		direction = grad.Add(direction.Mul(decay))
	}
	s.descend(direction.Mul(s.get("lr")))
}

func kerasMomentum(s step) {
	fall, decay := s.get("grad").Mul(s.get("lr")), s.get("momentum")
	velocity := s.set("accum", s.get("accum").Mul(decay).Sub(fall))
	if s.flags["use_nesterov"] {
		velocity = velocity.Mul(decay).Sub(fall)
	}
	s.set("var", s.get("var").Add(velocity))
}

func adagrad(s step) {
	grad := s.get("grad")
	if s.flags["update_slots"] {
		s.set("accum", s.get("accum").Add(grad.Square()))
	}
	scale := s.get("accum").Sqrt()
	if s.has("epsilon") {
		scale = scale.Add(s.get("epsilon"))
	}
	s.descend(grad.Mul(s.get("lr")).Div(scale))
}

func proximalAdagrad(s step) {
	proximal(s, s.get("lr").Div(s.set("accum", s.get("accum").Add(s.get("grad").Square())).Sqrt()))
}

func dualAveraging(s step) {
	grad, rate := s.get("grad"), s.get("lr")
	steps := s.Expr(s.Convert(s.inputs["global_step"], rate.DType))
	sum := s.set("gradient_accumulator", s.get("gradient_accumulator").Add(grad))
	squares := s.set("gradient_squared_accumulator", s.get("gradient_squared_accumulator").Add(grad.Square()))
	s.set("var", shrink(sum, s.get("l1").Mul(steps)).Mul(rate.Apply(ir.Neg)).Div(s.get("l2").Mul(steps).Mul(rate).Add(squares.Sqrt())))
}

func adadelta(s step) {
	grad, rho, epsilon := s.get("grad"), s.get("rho"), s.get("epsilon")
	squares := s.approach("accum", grad.Square(), rho)
	update := s.get("accum_update").Add(epsilon).Sqrt().Div(squares.Add(epsilon).Sqrt()).Mul(grad)
	s.descend(update.Mul(s.get("lr")))
	s.approach("accum_update", update.Square(), rho)
}

func ftrl(s step) {
	weights, grad, rate := s.get("var"), s.get("grad"), s.get("lr")
	two, power := rate.Like(2), s.get("lr_power").Apply(ir.Neg)
	before := s.get("accum").Do(ir.Pow, power)
	after := s.set("accum", s.get("accum").Add(grad.Square())).Do(ir.Pow, power)
	if s.has("l2_shrinkage") {
		grad = grad.Add(two.Mul(s.get("l2_shrinkage")).Mul(weights))
	}
	growth, l1, l2 := after.Sub(before), s.get("l1"), s.get("l2")
	if s.flags["multiply_linear_by_lr"] {
		grad, l1, l2 = grad.Mul(rate), l1.Mul(rate), l2.Mul(rate)
	} else {
		growth, after = growth.Div(rate), after.Div(rate)
	}
	linear := s.set("linear", s.get("linear").Add(grad.Sub(growth.Mul(weights))))
	solved := shrink(linear, l1).Apply(ir.Neg).Div(after.Add(two.Mul(l2)))
	s.set("var", s.Expr(s.Where(s.Gt(linear.Abs(), l1), solved, 0)))
}

func adam(s step) {
	grad, beta1 := s.get("grad"), s.get("beta1")
	rate := s.get("lr").Mul(s.get("beta2_power").SubtractFrom(1).Sqrt()).Div(s.get("beta1_power").SubtractFrom(1))
	mean, squares := s.approach("m", grad, beta1), s.approach("v", grad.Square(), s.get("beta2"))
	if s.has("vhat") {
		squares = s.set("vhat", s.get("vhat").Max(squares))
	}
	if s.flags["use_nesterov"] {
		mean = grad.Mul(beta1.SubtractFrom(1)).Add(beta1.Mul(mean))
	}
	s.descend(mean.Mul(rate).Div(squares.Sqrt().Add(s.get("epsilon"))))
}

func adaMax(s step) {
	grad := s.get("grad")
	mean := s.approach("m", grad, s.get("beta1"))
	peak := s.set("v", s.get("beta2").Mul(s.get("v")).Max(grad.Apply(ir.Abs)))
	s.descend(s.get("lr").Div(s.get("beta1_power").SubtractFrom(1)).Mul(mean.Div(peak.Add(s.get("epsilon")))))
}

func rmsProp(s step) {
	grad, rho := s.get("grad"), s.get("rho")
	spread := s.approach("ms", grad.Square(), rho)
	if s.has("mg") {
		spread = spread.Sub(s.approach("mg", grad, rho).Square())
	}
	s.descend(s.set("mom", s.get("mom").Mul(s.get("momentum")).Add(grad.Mul(s.get("lr")).Div(spread.Add(s.get("epsilon")).Sqrt()))))
}

func bySign(s step) {
	grad := s.get("grad")
	gain := s.get("sign_decay").Mul(grad.Apply(ir.Sign)).Mul(s.approach("m", grad, s.get("beta")).Apply(ir.Sign))
	if s.has("logbase") {
		gain = gain.Mul(s.get("logbase")).Apply(ir.Exp)
	} else {
		gain = gain.Add(s.get("alpha"))
	}
	s.descend(s.get("lr").Mul(gain).Mul(grad))
}
