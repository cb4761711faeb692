"""What reports are made of: the document and its charts as plain data, wording, and sections that several share."""
