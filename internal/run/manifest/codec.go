package manifest

import "github.com/weft/weft/internal/run/abi"

const header = Marker + "\n"

// Encode gives the start of a data file, which the weights follow.
func (m *Manifest) Encode() []byte {
	c := codec{out: []byte(header)}
	c.manifest(m)
	return c.out
}

// Decode takes a data file apart. It returns nil if that is cut short, or is none.
func Decode(data string) (m *Manifest, weights string) {
	if len(data) < len(header) || data[:len(header)] != header {
		return nil, ""
	}
	m = new(Manifest)
	c := codec{in: data[len(header):]}
	c.manifest(m)
	if c.failed || len(c.in) != m.WeightBytes {
		return nil, ""
	}
	return m, c.in
}

// codec walks a Manifest to write it to out or, if that is nil, to fill it from in.
// One walk for both keeps them from drifting apart.
type codec struct {
	out    []byte
	in     string
	failed bool
}

func (c *codec) manifest(m *Manifest) {
	version := m.Version()
	c.numbers(&version)
	if version != 1 && version != 2 {
		c.failed = true
		return
	}
	c.text(&m.Name)
	c.word(&m.Stamp)
	c.numbers(&m.Sizes, &m.WeightBytes)
	for _, ports := range []*[]Port{&m.Args, &m.Results} {
		for i := range sized(c, ports) {
			p := &(*ports)[i]
			c.text(&p.Name)
			c.numbers(&p.ElementSize)
			c.list(&p.Bytes)
		}
	}
	for i := range sized(c, &m.Vars) {
		v := &m.Vars[i]
		c.numbers(&v.Bytes, &v.Initial, (*int)(&v.Update))
	}
	for i := range sized(c, &m.Codes) {
		c.code(&m.Codes[i])
	}
	if version == 2 {
		c.lengths(m)
	}
}

func (c *codec) code(code *Code) {
	c.text(&code.Level)
	c.numbers(&code.Size, &code.Offset, &code.Args, &code.LogBytes)
	c.artifact(&code.Artifact)
	c.list(&code.Constants)
	for i := range sized(c, &code.Services) {
		s := &code.Services[i]
		c.numbers((*int)(&s.Kind), &s.Var, &s.Log)
		c.list(&s.Operands)
		c.list(&s.Results)
		for k := range sized(c, &s.Message) {
			c.phrase(&s.Message[k])
		}
	}
}

func (c *codec) artifact(a *abi.Artifact) {
	c.numbers(&a.Main, &a.Exit, &a.FrameBytes, &a.ScratchBytes, &a.ArenaBytes)
	for i := range sized(c, &a.Kernels) {
		k := &a.Kernels[i]
		c.numbers(&k.Entry, &k.Args, &k.Grain, &k.ScratchBytes)
	}
}

func (c *codec) phrase(p *Phrase) {
	isList := 0
	if p.IsList {
		isList = 1
	}
	c.text(&p.Text)
	c.numbers(&p.Operand, (*int)(&p.Format), &p.ElementSize, &isList)
	p.IsList = isList == 1
}

// word has seven bits in each byte, the lowest first, and the eighth set in all bytes but the last.
func (c *codec) word(x *uint64) {
	if c.out != nil {
		rest := *x
		for ; rest >= 0x80; rest >>= 7 {
			c.out = append(c.out, byte(rest)|0x80)
		}
		c.out = append(c.out, byte(rest))
		return
	}
	*x = 0
	for i := range len(c.in) {
		*x |= uint64(c.in[i]&0x7f) << (7 * i)
		if c.in[i] < 0x80 {
			c.in = c.in[i+1:]
			return
		}
	}
	c.failed = true
}

// numbers are -1 or more.
func (c *codec) numbers(numbers ...*int) {
	for _, n := range numbers {
		shifted := uint64(*n + 1)
		c.word(&shifted)
		*n = int(shifted) - 1
		if *n < -1 || uint64(*n+1) != shifted {
			c.failed = true
		}
	}
}

// length is that of something that has at least a byte for each item.
func (c *codec) length(n int) int {
	c.numbers(&n)
	if c.out == nil && (c.failed || n < 0 || n > len(c.in)) {
		c.failed = true
		return 0
	}
	return n
}

func (c *codec) text(s *string) {
	if n := c.length(len(*s)); c.out != nil {
		c.out = append(c.out, *s...)
	} else {
		*s, c.in = c.in[:n], c.in[n:]
	}
}

// sized deals with the length of a list, and returns it.
func sized[T any](c *codec, list *[]T) int {
	n := c.length(len(*list))
	if c.out == nil && n > 0 {
		*list = make([]T, n)
	}
	return n
}

func (c *codec) list(list *[]int) {
	for i := range sized(c, list) {
		c.numbers(&(*list)[i])
	}
}
