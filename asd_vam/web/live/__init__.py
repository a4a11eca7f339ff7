"""The two views of live recording: the operator's and the child's."""
