package ir

import "github.com/weft/weft/internal/base/array"

// Axis is the axis of a Concat, a Sort or an Extent.
func (op *Op) Axis() int { return int(op.Attr.(Axis)) }

// Axes lists the axes of a Reverse or a Reduce.
func (op *Op) Axes() []int { return op.Attr.(AxisList) }

// Permutation is the permutation of a Transpose.
func (op *Op) Permutation() []int { return op.Attr.(Permutation) }

// Lanes is the number of lanes of a ParallelFor.
func (op *Op) Lanes() int { return int(op.Attr.(Lanes)) }

// Literal returns the elements of a Constant, and nil for any other op.
func (op *Op) Literal() *array.Array {
	literal, _ := op.Attr.(Literal)
	return literal.Array
}

// Callee returns the function that a Call applies, and nil for any other op.
func (op *Op) Callee() *Func {
	callee, _ := op.Attr.(*Func)
	return callee
}

// Host returns the Go function that a HostCall calls, and nil for any other op.
func (op *Op) Host() *Host {
	host, _ := op.Attr.(*Host)
	return host
}

// These are all the types of Attr.
func (Axis) isAttr()           {}
func (AxisList) isAttr()       {}
func (Permutation) isAttr()    {}
func (Shape) isAttr()          {}
func (ElementType) isAttr()    {}
func (Lanes) isAttr()          {}
func (Literal) isAttr()        {}
func (TopKSpec) isAttr()       {}
func (CholeskySpec) isAttr()   {}
func (Comparison) isAttr()     {}
func (Precision) isAttr()      {}
func (IotaSpec) isAttr()       {}
func (BroadcastSpec) isAttr()  {}
func (SliceSpec) isAttr()      {}
func (PadSpec) isAttr()        {}
func (GatherSpec) isAttr()     {}
func (ScatterSpec) isAttr()    {}
func (Window) isAttr()         {}
func (DotSpec) isAttr()        {}
func (ConvSpec) isAttr()       {}
func (CumulativeSpec) isAttr() {}
func (FFTSpec) isAttr()        {}
func (SolveSpec) isAttr()      {}
func (RandomSpec) isAttr()     {}
func (LinalgSpec) isAttr()     {}
func (ReplicateSpec) isAttr()  {}
func (CollectiveSpec) isAttr() {}
func (LaneForm) isAttr()       {}
func (*Recipe) isAttr()        {}
func (*Host) isAttr()          {}
func (*Func) isAttr()          {}

// attrOf holds a zero Attr of the type that each kind takes, or nil if it takes none.
var attrOf = [numKinds]Attr{
	Convert: ElementType(0), ReducePrecision: Precision{}, Compare: Comparison{},
	Constant: Literal{}, Iota: IotaSpec{}, Bitcast: ElementType(0),
	Broadcast: BroadcastSpec{}, Reshape: Shape{}, Transpose: Permutation{}, Reverse: AxisList{},
	Slice: SliceSpec{}, Pad: PadSpec{}, Concat: Axis(0), Extent: Axis(0), Repad: Shape{},
	DynamicSlice: Shape{}, Gather: GatherSpec{}, Scatter: ScatterSpec{},
	Reduce: AxisList{}, ReduceWindow: Window{}, SelectAndScatter: Window{}, Cumulative: CumulativeSpec{},
	Sort: Axis(0), TopK: TopKSpec{},
	Dot: DotSpec{}, Conv: ConvSpec{}, FFT: FFTSpec{},
	Cholesky: CholeskySpec{}, TriangularSolve: SolveSpec{}, Linalg: LinalgSpec{}, RandomBits: RandomSpec{},
	Call: (*Func)(nil), HostCall: (*Host)(nil),
	ParallelFor: Lanes(0), Replicate: ReplicateSpec{}, Collective: CollectiveSpec{},
	WordDot: DotSpec{}, WordConv: ConvSpec{}, LaneDot: LaneForm(0), Folded: (*Recipe)(nil),
}
