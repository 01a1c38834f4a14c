package notify

func thisDesktop() desktop { return osascript() }
