package mir

import "strconv"

// signature is an op's name, and a letter for each of its operands: i for an integer and v for a vector.
// A capital means that the operand may be absent.
type signature struct{ name, operands string }

var signatures = [...]signature{
	Int: {"int", ""}, Word: {"word", ""}, PoolAddress: {"pool", ""},
	Add: {"add", "iI"}, Sub: {"sub", "iI"}, Mul: {"mul", "iI"}, And: {"and", "iI"}, Or: {"or", "iI"}, Xor: {"xor", "iI"},
	Shl: {"shl", "i"}, Shr: {"shr", "i"}, Sar: {"sar", "i"},
	Min: {"min", "ii"}, Max: {"max", "ii"}, DivU: {"divu", "ii"}, TrailingZeros: {"trailingzeros", "i"},
	Load: {"load", "iI"}, First: {"first", "v"}, SignBits: {"signbits", "v"},

	VConst: {"vconst", ""}, VSplat: {"vsplat", "i"},
	VLoad: {"vload", "iI"}, VLoadSplat: {"vloadsplat", "iI"}, VLoadEvery: {"vloadevery", "iI"},
	VGather: {"vgather", "iv"}, VLoadBlocks: {"vloadblocks", "iI"},
	VAdd: {"vadd", "vv"}, VSub: {"vsub", "vv"}, VMul: {"vmul", "vv"}, VDiv: {"vdiv", "vv"}, VDivU: {"vdivu", "vv"},
	VMulWide: {"vmulwide", "vv"}, VFMA: {"vfma", "vvv"}, VDot: {"vdot", "vvV"}, VSqrt: {"vsqrt", "v"}, VRound: {"vround", "v"},
	VMin: {"vmin", "vv"}, VMax: {"vmax", "vv"}, VMinU: {"vminu", "vv"}, VMaxU: {"vmaxu", "vv"},
	VAnd: {"vand", "vv"}, VOr: {"vor", "vv"}, VXor: {"vxor", "vv"}, VAndNot: {"vandnot", "vv"},
	VShl: {"vshl", "vV"}, VShr: {"vshr", "vV"}, VSar: {"vsar", "vV"},
	VEq: {"veq", "vv"}, VNe: {"vne", "vv"}, VLt: {"vlt", "vv"}, VLe: {"vle", "vv"}, VSelect: {"vselect", "vvv"},
	VConvert: {"vconvert", "v"}, VExtend: {"vextend", "v"}, VPack: {"vpack", "v"},
	VFromHalf: {"vfromhalf", "v"}, VToHalf: {"vtohalf", "v"},
	VHigh: {"vhigh", "v"}, VJoin: {"vjoin", "vv"}, VZip: {"vzip", "vv"}, VPermute: {"vpermute", "vvV"}, VSwap: {"vswap", "v"},

	Store: {"store", "iIi"}, VStore: {"vstore", "iIv"}, VStoreEvery: {"vstoreevery", "iIv"}, Prefetch: {"prefetch", "iI"},
	SetWord: {"setword", "i"}, Call: {"call", ""}, Yield: {"yield", ""}, Poll: {"poll", ""},
	If: {"if", ""}, Loop: {"loop", ""}, Param: {"param", ""}, Result: {"result", ""},
}

func (op Op) String() string {
	if int(op) >= len(signatures) { // one of a target's own
		return "op" + strconv.Itoa(int(op))
	}
	return signatures[op].name
}

// addresses reports whether the op's first two operands are an address.
func (op Op) addresses() bool {
	return op == Load || op >= VLoad && op <= VLoadBlocks || op >= Store && op <= Prefetch
}

func (l Lane) String() string { return [...]string{"i32", "i64", "f32", "f64"}[l] }

func (r Relation) String() string {
	return [...]string{"==", "!=", "<", ">=", "<u", ">=u", "meets", "misses"}[r]
}
