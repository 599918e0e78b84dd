"""One page that shows what certificates prove, with figures."""
