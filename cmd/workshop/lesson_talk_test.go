package main

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestTheGuidesKeysGiveTheTalk(t *testing.T) {
	guide, err := os.ReadFile("../../lessons/instructors.md")
	if err != nil {
		t.Fatal(err)
	}
	browser := openBrowser(t)
	_, url, _ := startStage(t)
	page := browser.open(url)
	page.sees("#naive .status.ready", "#graceful .status.ready", "#durable .status.ready")
	page.press("s") // faster than a speaker would have it
	minute := func(name string) {
		row := regexp.MustCompile(`(?m)^\| ` + name + " \\| (`[^|]+)\\|").FindSubmatch(guide)
		if row == nil {
			t.Fatalf("the talk has no minute %s", name)
		}
		page.press(strings.NewReplacer("`", "", " ", "").Replace(string(row[1])))
	}

	minute("before")
	page.sees("#naive:has(~ [hidden] ~ [hidden])")
	minute("0")
	page.says("#naive .told", "201")
	minute("2")
	page.sees("#naive .verdict.torn")
	minute("3")
	page.sees("#naive .status.ready")
	minute("4")
	page.says("#graceful .status", "exit 0")
	page.sees("#graceful .verdict.whole")
	minute("6")
	page.sees("#graceful .verdict.torn")
	minute("7")
	page.sees("#durable span.owed", "#durable .verdict.whole")
	minute("8")
	page.says("#durable .told", "retry: 201: order 1")
	page.says("#durable .verdict", "1 complete")
	minute("9")
	page.says("#durable .orders", "4")
	minute("10")
	page.says("#naive .status", "SIGTERM")
	page.sees("#graceful .verdict.whole", "#durable .verdict.whole")
}
