package variables

import "github.com/weft/weft/internal/ir"

// optimizers goes by what follows "Apply" in an op's name.
var optimizers = map[string]optimizer{
	"GradientDescent":         {1, func(s step) { s.descend(s.get("alpha").mul(s.get("grad"))) }},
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
	moved := s.get("var").sub(rate.mul(s.get("grad")))
	s.set("var", moved.shrink(rate.mul(s.get("l1"))).div(rate.number(1).add(rate.mul(s.get("l2")))))
}

func momentum(s step) {
	grad, decay := s.get("grad"), s.get("momentum")
	direction := s.set("accum", s.get("accum").mul(decay).add(grad))
	if s.flags["use_nesterov"] {
		direction = grad.add(direction.mul(decay))
	}
	s.descend(direction.mul(s.get("lr")))
}

func kerasMomentum(s step) {
	fall, decay := s.get("grad").mul(s.get("lr")), s.get("momentum")
	velocity := s.set("accum", s.get("accum").mul(decay).sub(fall))
	if s.flags["use_nesterov"] {
		velocity = velocity.mul(decay).sub(fall)
	}
	s.set("var", s.get("var").add(velocity))
}

func adagrad(s step) {
	grad := s.get("grad")
	if s.flags["update_slots"] {
		s.set("accum", s.get("accum").add(grad.square()))
	}
	scale := s.get("accum").sqrt()
	if s.has("epsilon") {
		scale = scale.add(s.get("epsilon"))
	}
	s.descend(grad.mul(s.get("lr")).div(scale))
}

func proximalAdagrad(s step) {
	proximal(s, s.get("lr").div(s.set("accum", s.get("accum").add(s.get("grad").square())).sqrt()))
}

func dualAveraging(s step) {
	grad, rate := s.get("grad"), s.get("lr")
	steps := term{s.Builder, s.Convert(s.inputs["global_step"], rate.value.DType)}
	sum := s.set("gradient_accumulator", s.get("gradient_accumulator").add(grad))
	squares := s.set("gradient_squared_accumulator", s.get("gradient_squared_accumulator").add(grad.square()))
	s.set("var", sum.shrink(s.get("l1").mul(steps)).mul(rate.apply(ir.Neg)).div(s.get("l2").mul(steps).mul(rate).add(squares.sqrt())))
}

func adadelta(s step) {
	grad, rho, epsilon := s.get("grad"), s.get("rho"), s.get("epsilon")
	squares := s.approach("accum", grad.square(), rho)
	update := s.get("accum_update").add(epsilon).sqrt().div(squares.add(epsilon).sqrt()).mul(grad)
	s.descend(update.mul(s.get("lr")))
	s.approach("accum_update", update.square(), rho)
}

func ftrl(s step) {
	weights, grad, rate := s.get("var"), s.get("grad"), s.get("lr")
	two, power := rate.number(2), s.get("lr_power").apply(ir.Neg)
	before := s.get("accum").do(ir.Pow, power)
	after := s.set("accum", s.get("accum").add(grad.square())).do(ir.Pow, power)
	if s.has("l2_shrinkage") {
		grad = grad.add(two.mul(s.get("l2_shrinkage")).mul(weights))
	}
	growth, l1, l2 := after.sub(before), s.get("l1"), s.get("l2")
	if s.flags["multiply_linear_by_lr"] {
		grad, l1, l2 = grad.mul(rate), l1.mul(rate), l2.mul(rate)
	} else {
		growth, after = growth.div(rate), after.div(rate)
	}
	linear := s.set("linear", s.get("linear").add(grad.sub(growth.mul(weights))))
	solved := linear.shrink(l1).apply(ir.Neg).div(after.add(two.mul(l2)))
	s.set("var", term{s.Builder, s.Do(ir.Select, s.Test(ir.GT, linear.apply(ir.Abs).value, l1.value), solved.value, rate.number(0).value)})
}

func adam(s step) {
	grad, beta1 := s.get("grad"), s.get("beta1")
	rate := s.get("lr").mul(s.get("beta2_power").rest().sqrt()).div(s.get("beta1_power").rest())
	mean, squares := s.approach("m", grad, beta1), s.approach("v", grad.square(), s.get("beta2"))
	if s.has("vhat") {
		squares = s.set("vhat", s.get("vhat").do(ir.Max, squares))
	}
	if s.flags["use_nesterov"] {
		mean = grad.mul(beta1.rest()).add(beta1.mul(mean))
	}
	s.descend(mean.mul(rate).div(squares.sqrt().add(s.get("epsilon"))))
}

func adaMax(s step) {
	grad := s.get("grad")
	mean := s.approach("m", grad, s.get("beta1"))
	peak := s.set("v", s.get("beta2").mul(s.get("v")).do(ir.Max, grad.apply(ir.Abs)))
	s.descend(s.get("lr").div(s.get("beta1_power").rest()).mul(mean.div(peak.add(s.get("epsilon")))))
}

func rmsProp(s step) {
	grad, rho := s.get("grad"), s.get("rho")
	spread := s.approach("ms", grad.square(), rho)
	if s.has("mg") {
		spread = spread.sub(s.approach("mg", grad, rho).square())
	}
	s.descend(s.set("mom", s.get("mom").mul(s.get("momentum")).add(grad.mul(s.get("lr")).div(spread.add(s.get("epsilon")).sqrt()))))
}

func bySign(s step) {
	grad := s.get("grad")
	gain := s.get("sign_decay").mul(grad.apply(ir.Sign)).mul(s.approach("m", grad, s.get("beta")).apply(ir.Sign))
	if s.has("logbase") {
		gain = gain.mul(s.get("logbase")).apply(ir.Exp)
	} else {
		gain = gain.add(s.get("alpha"))
	}
	s.descend(s.get("lr").mul(gain).mul(grad))
}
