package ir

import "github.com/weft/weft/internal/base/fault"

// Verify checks f and the functions that it calls: each value is defined once
// and used only within its scope, and each op's results have the inferred types.
func Verify(f *Func) (err error) {
	defer fault.Catch(&err)
	verifyFunc(f, map[*Func]bool{})
	return nil
}

type verifier struct {
	name    string
	defined []bool   // by ID
	visible []*Value // by ID
	checked map[*Func]bool
}

func verifyFunc(f *Func, checked map[*Func]bool) {
	if !checked[f] {
		checked[f] = true
		v := verifier{f.Name, make([]bool, f.NumValues), make([]*Value, f.NumValues), checked}
		v.region(f.Body)
	}
}

func (v *verifier) region(r *Region) {
	v.define(r.Params, nil)
	for _, op := range r.Ops {
		if !v.allVisible(op.Args) {
			panic(op.Fault(fault.ErrInvalid, "an operand is used outside its scope"))
		}
		for _, inner := range op.Regions {
			v.region(inner)
		}
		if op.Kind == Call {
			verifyFunc(op.Callee(), v.checked)
		}
		op.requireTypes("the results", op.Results, infer(op))
		v.define(op.Results, op)
	}
	if !v.allVisible(r.Results) {
		fault.Raise(fault.ErrInvalid, "%s: a region returns a value from outside its scope", v.name)
	}
	v.hide(r.Params)
	for _, op := range r.Ops {
		v.hide(op.Results)
	}
}

func (v *verifier) define(values []*Value, owner *Op) {
	for i, value := range values {
		if value.ID >= len(v.defined) || v.defined[value.ID] || value.Op != owner || value.Index != i {
			fault.Raise(fault.ErrInvalid, "%s: value %d is defined twice, or in the wrong place", v.name, value.ID)
		}
		v.defined[value.ID], v.visible[value.ID] = true, value
	}
}

func (v *verifier) hide(values []*Value) {
	for _, value := range values {
		v.visible[value.ID] = nil
	}
}

func (v *verifier) allVisible(values []*Value) bool {
	for _, value := range values {
		if value == nil || value.ID >= len(v.visible) || v.visible[value.ID] != value {
			return false
		}
	}
	return true
}
