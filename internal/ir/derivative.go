package ir

// Derivative overrides how the calls of a Func are differentiated. It has no
// bearing on what they compute. Exactly one of the first five fields is set.
type Derivative struct {
	// Stop makes the results constants.
	Stop bool
	// Recompute has reverse mode run the function again, and store nothing from within it.
	Recompute bool
	// Unknown says why the derivative cannot be known. Differentiating a call is an error.
	Unknown string
	// Forward takes the arguments, the results and a tangent for each covered
	// argument. It gives a tangent for each result.
	Forward *Func
	// Backward takes the arguments, the results and a cotangent for each result.
	// It gives a cotangent for each covered argument.
	Backward *Func
	// Covered is the number of leading arguments that Forward or Backward accounts for.
	Covered int
}

// StopGradient emits x as a value that has no derivative.
func (b *Builder) StopGradient(x *Value) *Value {
	return b.identity("stop_gradient", x, &Derivative{Stop: true})
}

// RefuseGradient emits x as a value through which a derivative is an error, with this name and reason.
func (b *Builder) RefuseGradient(x *Value, name, reason string) *Value {
	return b.identity(name, x, &Derivative{Unknown: reason})
}

func (b *Builder) identity(name string, x *Value, derivative *Derivative) *Value {
	inner := NewBuilder()
	identity := inner.Finish(name, inner.Param(x.Type))
	identity.Derivative = derivative
	return b.Op(Call, identity, x)
}
