package tfops

import (
	"unicode"
	"unicode/utf8"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/run/text"
)

func init() {
	text.Register[Decode]("tf.UnicodeDecode")
	text.Register[Encode]("tf.UnicodeEncode")
	text.Register[Mend]("tf.UnicodeTranscode")
}

// Errors says what becomes of malformed UTF-8.
type Errors struct {
	Policy      string // "strict", "replace" or "ignore"
	Replacement rune
	Controls    bool // Control characters are replaced or ignored too.
}

// characters visits each character of s, with its offset.
func (e Errors) characters(s string, visit func(r rune, at int)) {
	for at, size := 0, 0; at < len(s); at += size {
		var r rune
		r, size = utf8.DecodeRuneInString(s[at:])
		malformed := r == utf8.RuneError && size == 1
		// All of a truncated character is one error, as Unicode recommends.
		for malformed && at+size < len(s) && !utf8.FullRuneInString(s[at:at+size+1]) {
			size++
		}
		require(!malformed || e.Policy != "strict", "%.60q is not valid UTF-8", s)
		if !malformed && (!e.Controls || r >= ' ') {
			visit(r, at)
		} else if e.Policy != "ignore" {
			visit(e.Replacement, at)
		}
	}
}

// Decode gives the splits of the strings' characters, their code points and their offsets.
type Decode struct {
	Errors Errors
	Splits array.DType
}

// Kernel implements text.Op.
func (d Decode) Kernel() (text.Kernel, error) {
	return kernel(func(in arrays) arrays {
		var codes []rune
		var offsets []int64
		splits := Splits{0}
		for _, s := range in[0].Strings {
			d.Errors.characters(s, func(r rune, at int) { codes, offsets = append(codes, r), append(offsets, int64(at)) })
			splits = append(splits, len(codes))
		}
		return arrays{splits.Array(d.Splits), array.From(codes, len(codes)), array.From(offsets, len(codes))}
	})
}

// Mend makes each string valid UTF-8.
type Mend struct{ Errors Errors }

// Kernel implements text.Op.
func (m Mend) Kernel() (text.Kernel, error) {
	return rewriting(func(s string) string {
		mended := make([]byte, 0, len(s))
		m.Errors.characters(s, func(r rune, _ int) { mended = utf8.AppendRune(mended, r) })
		return string(mended)
	})
}

// Encode takes code points and their splits, and gives a string for each row.
type Encode struct{ Errors Errors }

// Kernel implements text.Op.
func (e Encode) Kernel() (text.Kernel, error) {
	return kernel(func(in arrays) arrays {
		codes, splits := array.View[rune](in[0]), splitsOf(in[1], in[0].Len())
		return stringsLike(array.FromStrings(nil, splits.Rows()), func(i int) string {
			var encoded []byte
			for _, r := range codes[splits[i]:splits[i+1]] {
				if !utf8.ValidRune(r) || unicode.Is(unicode.Noncharacter_Code_Point, r) {
					require(e.Errors.Policy != "strict", "%d is not a character of Unicode", r)
					if e.Errors.Policy == "ignore" {
						continue
					}
					r = e.Errors.Replacement
				}
				encoded = utf8.AppendRune(encoded, r)
			}
			return string(encoded)
		})
	})
}
