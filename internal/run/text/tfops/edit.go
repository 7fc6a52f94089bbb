package tfops

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"

	"github.com/weft/weft/internal/run/text"
)

func init() {
	text.Register[Case]("tf.StringLower")
	text.Register[Strip]("tf.StringStrip")
	text.Register[Length]("tf.StringLength")
	text.Register[Substring]("tf.Substr")
}

// spaces is the white space of ASCII, which is all that TensorFlow knows.
const spaces = " \t\n\v\f\r"

// Case changes letters to lower or upper case: those of ASCII, or all that Unicode knows.
type Case struct{ Upper, Unicode bool }

// Kernel implements text.Op.
func (c Case) Kernel() (text.Kernel, error) {
	first, newCaser := byte('A'), cases.Lower
	if c.Upper {
		first, newCaser = 'a', cases.Upper
	}
	if c.Unicode {
		return kernel(func(in arrays) arrays {
			caser := newCaser(language.Und) // It has state, so calls cannot share it.
			return stringsLike(in[0], func(i int) string { return caser.String(in[0].Strings[i]) })
		})
	}
	return rewriting(func(s string) string {
		changed := []byte(s)
		for i, b := range changed {
			if b-first < 26 {
				changed[i] ^= 'a' - 'A'
			}
		}
		return string(changed)
	})
}

// Strip removes white space from both ends of each string.
type Strip struct{}

// Kernel implements text.Op.
func (Strip) Kernel() (text.Kernel, error) {
	return rewriting(func(s string) string { return strings.Trim(s, spaces) })
}

// Length counts the bytes of each string, or its characters.
type Length struct{ Characters bool }

// Kernel implements text.Op.
func (l Length) Kernel() (text.Kernel, error) {
	return kernel(func(in arrays) arrays { return measures(in[0], func(s string) int32 { return int32(l.of(s)) }) })
}

func (l Length) of(s string) int64 {
	n := int64(len(s))
	for i := 0; l.Characters && i < len(s); i++ {
		if !utf8.RuneStart(s[i]) {
			n--
		}
	}
	return n
}

// Substring takes strings, positions and lengths, all of one shape. A negative position counts from the end.
type Substring struct{ Characters bool }

// Kernel implements text.Op.
func (s Substring) Kernel() (text.Kernel, error) {
	return kernel(func(in arrays) arrays {
		return stringsLike(in[0], func(i int) string {
			whole, start, n := in[0].Strings[i], in[1].Int(i), in[2].Int(i)
			size := Length(s).of(whole)
			require(-size <= start && start <= size, "the position %d is outside %.60q", start, whole)
			if start < 0 {
				start += size
			}
			rest := whole[s.skip(whole, start):]
			return rest[:s.skip(rest, n)]
		})
	})
}

// skip gives the offset after n units, or the end. As in TensorFlow, a negative n is all bytes, but no characters.
func (s Substring) skip(x string, n int64) (at int) {
	if !s.Characters {
		return int(min(uint64(n), uint64(len(x))))
	}
	for ; n > 0 && at < len(x); n-- {
		at++
		for at < len(x) && !utf8.RuneStart(x[at]) {
			at++
		}
	}
	return at
}
