package main

import (
	"context"

	"github.com/edgewise-go/edgewise/cmd/edgewise/internal/cli"
)

type printer interface{ print(c *cli.Call) }

func runInfo(_ context.Context, c *cli.Call) error {
	asJSON := c.JSONFlag()
	file, picture := inputFlags(c), pictureFlags(c)
	asYAML := c.Flags.Bool("yaml", false, "print the graph.yaml that says how a data folder is read")
	write := c.Flags.Bool("write", false, "write that graph.yaml into the folder")
	options := asTrainLoads
	c.Flags.StringVar((*string)(&options.Task), "task", "", "read a data set as train does for this `task`: classify, multilabel, regress or link")
	c.Flags.StringVar(&options.On, "on", "", "the `type` of node or edge to predict, where several could be meant")
	files, err := c.Parse(0, 1)
	if err != nil {
		return err
	}
	var report printer
	forSet := options.Task != "" || options.On != ""
	switch folder := len(files) > 0 && isFolder(files[0]); {
	case (*asYAML || *write) && (!folder || *asJSON || *asYAML && *write):
		return cli.Usagef("-yaml and -write each need a data folder, and go with neither the other nor -json")
	case folder && picture.path != "":
		return cli.Usagef("-png needs a FILE to draw, and %s is a folder", files[0])
	case file.given() && (folder || len(files) == 0):
		return cli.Usagef("-source, -target, -weight, -ignore and -edges are for a lone FILE; a folder has graph.yaml")
	case forSet && (len(files) == 0 || !folder && !isSet(files[0]) || picture.path != "" || file.given()):
		return cli.Usagef("-task and -on need a data set")
	case *asYAML || *write:
		return showDescription(c, files[0], options, *write, *picture.force)
	case folder || forSet:
		report, err = describeFolder(files[0], options)
	case len(files) > 0:
		report, err = describeMatrixOrSet(file, files[0], picture)
	case picture.path != "":
		return cli.Usagef("-png needs a FILE to draw")
	default:
		report, err = describeMachine()
	}
	switch {
	case err != nil:
		return err
	case *asJSON:
		return c.PrintJSON(report)
	}
	report.print(c)
	return nil
}
