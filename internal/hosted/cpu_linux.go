package hosted

import "github.com/prometheus/procfs"

// cpuSeconds is what a process has used, or 0 if that cannot be read.
func cpuSeconds(pid int) float64 {
	proc, err := procfs.NewProc(pid)
	if err != nil {
		return 0
	}
	stat, _ := proc.Stat()
	return stat.CPUTime()
}

// groupCPUSeconds is what the members of a process group have used, with their children that have ended.
func groupCPUSeconds(group int) (seconds float64) {
	all, _ := procfs.AllProcs()
	for _, proc := range all {
		if stat, err := proc.Stat(); err == nil && stat.PGRP == group {
			stat.UTime, stat.STime = stat.UTime+uint(stat.CUTime), stat.STime+uint(stat.CSTime)
			seconds += stat.CPUTime()
		}
	}
	return seconds
}
