"""What the stages share: the parameters, the workspace's layout, and digests of inputs and code."""
