"</script><img src=x>": false
mode: plain
password: ""
