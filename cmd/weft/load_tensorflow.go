package main

import (
	"github.com/weft/weft/internal/front/model"
	"github.com/weft/weft/internal/load/tensorflow"
)

func init() {
	loaders[kindSavedModel] = func(r loadRequest) (model.Source, error) { return loadTensorFlow(r, nil) }
	loaders[kindGraphDef] = func(r loadRequest) (model.Source, error) { return loadTensorFlow(r, r.feeds) }
}

// loadTensorFlow feeds the tensors that the inputs are named after.
func loadTensorFlow(r loadRequest, feeds []model.Port) (model.Source, error) {
	file, err := tensorflow.Open(r.path)
	if err != nil {
		return nil, err
	}
	options := tensorflow.Options{Signature: r.signature, Compile: r.initializer}
	for _, port := range feeds {
		options.Feeds = append(options.Feeds, tensorflow.Feed{Tensor: port.Name, Port: port})
	}
	if r.kind == kindSavedModel {
		options.Results = r.fetch
	} else {
		for _, name := range r.fetch {
			options.Fetches = append(options.Fetches, tensorflow.Fetch{Tensor: name})
		}
	}
	if r.init != "" {
		options.Init = []string{r.init}
	}
	if r.onTensorFlow != nil {
		r.onTensorFlow(r.kind, file, &options)
	}
	m, err := file.Load(options)
	if err != nil {
		return nil, err
	}
	return m, nil
}
