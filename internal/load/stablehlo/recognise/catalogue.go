package recognise

import (
	"math"
	"slices"
	"sync"

	"github.com/weft/weft/internal/ir"
)

// A function is a smooth elementwise function of JAX whose expansion does not have its slopes everywhere.
type function struct {
	// names are those under which some version of JAX keeps it. The first is for messages.
	names []string
	// unnamed says that some version writes its ops among those of the caller.
	unnamed   bool
	isComplex bool

	// samples are points, each followed by the function's value there. They reach every branch that is needed to tell
	// the whole expansion from a part of it, and every type holds them exactly. The values are SciPy's.
	samples [][]complex128
	// formula, unless nil, computes the function. Then points stands in for samples, and slopes may be nil.
	formula formula
	points  []complex128
	slopes  slopes

	once sync.Once
}

func (fn *function) arity() int {
	if fn.formula != nil {
		return 1
	}
	return len(fn.samples[0]) - 1
}

// values returns the samples.
func (fn *function) values() [][]complex128 {
	fn.once.Do(func() {
		for _, x := range fn.points {
			fn.samples = append(fn.samples, []complex128{x, evaluate(fn.formula, []complex128{x})})
		}
	})
	return fn.samples
}

type (
	names   = []string
	points  = []complex128
	samples = [][]complex128
)

// first is every operand of the first sample of the functions that are searched for.
// So one trial rules out all of them, with their operands in any order.
const first = 0.375

var nan, infinity = complex(math.NaN(), 0), complex(math.Inf(1), 0)

var catalogue = append([]*function{
	{names: names{"erf"}, unnamed: true, formula: op(ir.Erf), points: points{first, -1.75, 0, 3}},
	{names: names{"erfc"}, unnamed: true, formula: op(ir.Erfc), points: points{first, -1.75, 0, 1.5, 3, 8.5}},
	{names: names{"erfinv"}, unnamed: true, formula: op(ir.ErfInv), points: points{first, -0.875, 0, 1 - 0x1p-8, 1}},
	{names: names{"lgamma_impl"}, unnamed: true, formula: op(ir.Lgamma), points: points{first, -1.75, 5, 40, infinity}},
	{names: names{"digamma_impl"}, unnamed: true, formula: op(ir.Digamma), points: points{first, -1.75, 5, 40, -2}},
	{names: names{"i1e"}, unnamed: true, formula: op(ir.BesselI1e), points: points{first, -1.75, 0, 9, -40}},
	{names: names{"i1"}, unnamed: true, formula: besselI1, points: points{first, -1.75, 0, 9, 89}},
	{names: names{"ndtr"}, formula: normalCDF, points: points{first, -1.75, 0, 3, -5}},
	{names: names{"logit"}, formula: logit, points: points{first, 0.875, 0x1p-8}, slopes: logitSlope},
	{names: names{"log1mexp"}, formula: log1mexp, points: points{first, 5, 0x1p-8}, slopes: log1mexpSlope},
	{names: names{"sinc"}, formula: sinc, points: points{first, -1.75, 0, 2.5}},
	{names: names{"sinpi"}, formula: ofPi(ir.Sin), points: points{first, -1.75, 2.25}, slopes: sinPiSlope},
	{names: names{"cospi"}, formula: ofPi(ir.Cos), points: points{first, -1.75, 2.25}, slopes: cosPiSlope},
	{names: names{"tanpi"}, formula: ofPi(ir.Tan), points: points{first, -1.75, 2.25}, slopes: tanPiSlope},
	{names: names{"frexp"}, slopes: mantissaSlope, samples: samples{{first, 0.75}, {-7, -0.875}, {40, 0.625}}},
	{names: names{"ldexp"}, slopes: ldexpSlopes, samples: samples{{first, 3, 3}, {-7, -2, -1.75}}},
	{names: names{"i0e"}, unnamed: true, slopes: i0eSlope, samples: samples{
		{first, 0.711664989721}, {-1.75, 0.3345586589125}, {0, 1}, {9, 0.1349595245817}, {-40, 0.06327827987524},
	}},
	{names: names{"i0"}, slopes: i0Slope, samples: samples{{first, 1.035466450128}, {-1.75, 1.925252153859}, {9, 1093.588354511}}},
	// Only the i0 that is still finite at 89 has a rule. Before that, JAX differentiated exp(|x|)·i0e(x) as it stands.
	{names: names{"i0"}, unnamed: true, slopes: i0Slope, samples: samples{
		{first, 1.035466450128}, {-1.75, 1.925252153859}, {0, 1}, {89, 1.901241929906e+37},
	}},
	{names: names{"erfcx"}, unnamed: true, slopes: erfcxSlope, samples: samples{
		{first, 0.6858572331013}, {-1.75, 42.47691328351}, {0, 1}, {3, 0.1790011511814}, {12, 0.04685422101489}, {40, 0.01410033598338},
	}},
	{names: names{"dawsn"}, unnamed: true, slopes: dawsonSlope, samples: samples{
		{first, 0.3417442551906}, {-1.75, -0.3594364206717}, {0, 0}, {5, 0.1021340744243}, {-40, -0.01250390991784},
	}},
	{names: names{"log_ndtr"}, unnamed: true, slopes: logNormalCDFSlope, samples: samples{
		{first, -0.4366930130175}, {-1.75, -3.2173979958}, {9, -1.128588405954e-19}, {-12, -75.41067300157}, {-40, -804.6084420138},
	}},
	{names: names{"ndtri"}, unnamed: true, slopes: normalQuantileSlope, samples: samples{
		{first, -0.3186393639644}, {0.875, 1.150349380376}, {1 - 0x1p-7, 2.417559016237}, {0x1p-14, -3.841930685502}, {0, -infinity}, {1, infinity},
	}},
	{names: names{"_ndtri_exp"}, slopes: logNormalQuantileSlope, samples: samples{{-0.375, 0.4881812808514}, {-3, -1.646921720528}, {-40, -8.592675718474}}},
	{names: names{"_erfcinv_impl"}, slopes: erfcInvSlope, samples: samples{{first, 0.6273073477886}, {1.75, -0.8134198475976}}},
	{names: names{"_gamma_real_impl"}, slopes: gammaSlope, samples: samples{{first, 2.370436184417}, {-1.75, 2.762369453883}, {6, 120}}},
	{names: names{"expi"}, slopes: expiSlope, samples: samples{{-1.75, -0.06948868460464}, {3, 9.933832570625}, {9, 1037.878290717}}},
	{names: names{"sici"}, slopes: sineIntegralSlope, samples: samples{{first, 0.372082642605}, {-1.75, -1.478233418856}, {9, 1.66504007583}}},
	{names: names{"sici"}, slopes: cosineIntegralSlope, samples: samples{{first, -0.4385644869771}, {1.75, 0.4625199967269}, {9, 0.05534753133313}}},
	{names: names{"fresnel"}, unnamed: true, slopes: fresnelSlope(ir.Sin), samples: samples{
		{first, 0.02751556931117}, {-1.75, -0.4993846745907}, {0, 0}, {3, 0.4963129989674}, {-40, -0.4920422537903},
	}},
	{names: names{"fresnel"}, unnamed: true, slopes: fresnelSlope(ir.Cos), samples: samples{
		{first, 0.3731743604743}, {-1.75, -0.3219350461495}, {0, 0}, {3, 0.6057207892977}, {-40, -0.4999984168574},
	}},
	{names: names{"wofz"}, unnamed: true, isComplex: true, slopes: faddeevaSlope, samples: samples{
		{0.375 + 0.5i, 0.5675296602297 + 0.1810109740987i}, {-1.75 + 2i, 0.165275821726 - 0.1268238949044i},
		{1 - 0.75i, -0.2392672377123 + 1.552872637221i}, {0.5 - 3i, -12495.242856 + 1781.155349522i},
	}},

	{names: names{"_betaln"}, slopes: logBetaSlopes, samples: samples{{1, 4, -2 * math.Ln2}, {0.5, 0.5, 1.144729885849}}},
	{names: names{"expn", "_expn"}, slopes: expnSlopes, samples: samples{{1, first, 0.7461927762369}, {3, 1.75, 0.04123931950694}}},
	{names: names{"poch"}, unnamed: true, slopes: pochhammerSlopes, samples: samples{
		{first, first, 0.5169583178493}, {1.75, first, 1.152762196674}, {-1.75, 3, 0.328125}, {0, 0, 1},
	}},
	{names: names{"owens_t"}, unnamed: true, slopes: owensTSlopes, samples: samples{
		{first, first, 0.0530543784603}, {-0.5, -3, -0.151084043076}, {0, 0.5, 0.07379180882522}, {0.5, 1, 0.1066710629614},
		{0.5, 3, 0.151084043076}, {2, 1.5, 0.01136511994735}, {2, -40, -0.01137506597409}, {nan, 0, nan},
	}},
	{names: names{"gammainc"}, unnamed: true, slopes: incompleteGammaSlopes(1), samples: samples{
		{first, first, 0.7070488132083}, {2, 5, 0.9595723180055}, {9, 7, 0.2709087322619}, {2, 0, 0}, {2, -1, nan},
	}},
	{names: names{"gammaincc"}, unnamed: true, slopes: incompleteGammaSlopes(-1), samples: samples{
		{first, first, 0.2929511867917}, {2, 5, 0.04042768199451}, {9, 7, 0.7290912677381}, {2, 0, 1}, {2, -1, nan},
	}},
	{names: names{"_gammaincinv_impl"}, slopes: gammaQuantileSlopes(1), samples: samples{{1.75, first, 1.089253014555}, {9, 0.875, 12.49847923392}}},
	{names: names{"_gammaincinv_impl"}, slopes: gammaQuantileSlopes(-1), samples: samples{{1.75, first, 1.837594932313}, {9, 0.875, 5.717440004516}}},
	{names: names{"betainc"}, unnamed: true, slopes: incompleteBetaSlopes, samples: samples{
		{first, first, first, 0.4342917135877}, {2, 0.5, 0.875, 0.4917670010222}, {9, 7, 0.75, 0.9433796899393},
		{2, 3, 0, 0}, {2, 3, 1, 1}, {2, 3, 2, nan},
	}},
	{names: names{"hyp1f1", "_hyp1f1"}, slopes: hypergeometricSlopes(kummer), samples: samples{{first, 1.75, 0.5, 1.122085189374}, {2, 3, -1.5, 0.393044088559}}},
	{names: names{"hyp2f1", "_hyp2f1"}, slopes: hypergeometricSlopes(gauss), samples: samples{
		{first, 1.75, 2.5, 0.5, 1.185450341578}, {2, 3, 1.25, -0.25, 0.3182355772597},
	}},
}, besselFunctions()...)

// maxBesselOrder is the highest that is recognised. The order is a constant of the expansion, so each is a function of its own.
const maxBesselOrder = 32

func besselFunctions() (functions []*function) {
	for n := range maxBesselOrder + 1 {
		order := float64(n)
		at := points{complex(order+1.5, 0), complex(order+2, 0)}
		functions = append(functions,
			&function{names: names{"_jn"}, formula: besselJ(order), points: at},
			&function{names: names{"_iv"}, formula: besselI(order), points: at},
			&function{names: names{"_kn"}, formula: besselK(order), points: at})
	}
	return functions
}

// unnamed lists the functions that are searched for.
var unnamed = sync.OnceValue(func() []*function {
	return slices.DeleteFunc(slices.Clone(catalogue), func(fn *function) bool { return !fn.unnamed })
})
