"""Speech over HTTP, in the form of OpenAI's API. It can manage nothing."""
