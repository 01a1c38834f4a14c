package client

// CallerFlag is how `answer` and `send` learn the session that a call over SSH comes from.
const CallerFlag = "caller"
