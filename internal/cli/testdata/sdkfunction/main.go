// Command sdkfunction is a KRM function built on kpt's SDK. It labels resources and adds a list of them.
package main

import (
	"errors"
	"os"
	"strings"

	"github.com/kptdev/krm-functions-sdk/go/fn"
)

func main() {
	if fn.AsMain(fn.ResourceListProcessorFunc(process)) != nil {
		os.Exit(1)
	}
}

func process(list *fn.ResourceList) (bool, error) {
	owner, _, err := list.FunctionConfig.NestedString("data", "owner")
	if err != nil {
		return false, err
	}
	if owner == "" {
		list.Results = append(list.Results, fn.ConfigObjectResult("it needs an owner", list.Items[0], fn.Error))
		return false, nil
	}
	var files []string
	for _, item := range list.Items {
		if err := item.SetLabel("owner", owner); err != nil {
			return false, err
		}
		files = append(files, item.PathAnnotation())
	}
	list.Results = append(list.Results, fn.ConfigObjectResult("it has no probes", list.Items[0], fn.Warning))
	index := fn.NewEmptyKubeObject()
	err = errors.Join(index.SetAPIVersion("v1"), index.SetKind("ConfigMap"), index.SetName("index"),
		index.SetNestedString(strings.Join(files, " "), "data", "files"))
	list.Items = append(list.Items, index)
	return true, err
}
