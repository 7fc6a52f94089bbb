package tensorflow_test

import (
	"io/fs"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/tensorflow"
)

// clusters holds what testdata/make_clusters.py wrote.
func clusters(t testing.TB) fs.FS { return openArchive(t, "testdata/clusters.zip") }

func TestClusters(t *testing.T) { runCases(t, clusters(t)) }

func TestClustersUnderGradAndVmap(t *testing.T) {
	for name, c := range map[string]struct {
		shape []int
		plain func(x weft.Tensor) weft.Tensor
	}{
		"v2_outside_compilation": {[]int{2, 3}, func(x weft.Tensor) weft.Tensor { return x.Mul(2).Sort(1).Add(x.Sum(0)) }},
		"v2_padded": {[]int{7}, func(x weft.Tensor) weft.Tensor {
			part := x.Slice(0, 0, 3)
			return part.Sub(part.Mean()).Add(x.Sum())
		}},
	} {
		t.Run(name, func(t *testing.T) {
			model := must(tensorflow.LoadFS(clusters(t), name+"/model", tensorflow.WithFetches("o0")))
			defer model.Close()
			xs := weft.NewKey(1).Normal(weft.Float32, append([]int{3}, c.shape...)...)
			gradients := func(f func(*weft.Graph, weft.Tensor) weft.Tensor) weft.Tensor {
				return must(weft.Jit(func(g *weft.Graph, xs weft.Tensor) weft.Tensor {
					return weft.Vmap(g, xs, func(x weft.Tensor) weft.Tensor {
						return weft.Grad(g, x, func(x weft.Tensor) weft.Tensor { return f(g, x).Sin().Sum() })
					})
				}).Call(t.Context(), xs))
			}
			wantClose(t, "the gradients",
				gradients(func(g *weft.Graph, x weft.Tensor) weft.Tensor { return model.Apply(g, named{"x": x})["o0"] }),
				gradients(func(_ *weft.Graph, x weft.Tensor) weft.Tensor { return c.plain(x) }))
		})
	}
}

func TestTooFewDevicesForACluster(t *testing.T) {
	_, err := tensorflow.LoadFS(clusters(t), "v2_collectives/model", tensorflow.WithDevices(weft.CPUs(3)))
	wantError(t, err, weft.ErrInvalid, "it has 4 replicas, but the model is loaded for 3 devices")
}
