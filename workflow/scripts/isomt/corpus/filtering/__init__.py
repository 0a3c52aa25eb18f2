"""The six filters of the paper's Appendix A, their models, and the audit of what they reject."""
