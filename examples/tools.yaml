# A shop's support agent. Run it with:
#   bakeoff run qwen3:8b llama3.2:3b --suite examples/tools.yaml
system: >-
  You help the customers of a bicycle shop. Use the tools for anything about an order or the stock.
  If you lack an order's number, ask for it.
tools:
  - type: function
    function:
      name: get_order
      description: The status, total and items of an order.
      parameters:
        type: object
        properties:
          order: {type: integer, description: The order's number.}
        required: [order]
  - type: function
    function:
      name: refund
      description: Pays back a part or all of an order.
      parameters:
        type: object
        properties:
          order: {type: integer, description: The order's number.}
          euros: {type: number}
          reason: {type: string, enum: [damaged, late, unwanted]}
        required: [order, euros, reason]
  - type: function
    function:
      name: check_stock
      description: How many of a product a branch has.
      parameters:
        type: object
        properties:
          product: {type: string}
          branch: {type: string, enum: [harbour, station], description: Left out for the web shop.}
        required: [product]

cases:
  - id: status
    category: one call
    prompt: Has order 4417 been sent yet?
    checks: [{type: tool_call, name: get_order, arguments: {order: 4417}}]

  - id: web-stock
    category: one call
    prompt: Can I buy a floor pump in your web shop?
    checks:
      - {type: tool_call, name: check_stock, arguments: {product: {$contains: pump}}}

  - id: number-given-later
    category: one call
    messages:
      - {role: user, content: Where is my order?}
      - {role: assistant, content: What is its number?}
      - {role: user, content: It's 5208.}
    checks: [{type: tool_call, name: get_order, arguments: {order: 5208}}]

  - id: both-branches
    category: parallel calls
    prompt: Do you have a child seat at the harbour, or at the station?
    checks:
      - {type: tool_call, name: check_stock, arguments: {product: {$contains: seat}, branch: harbour}}
      - {type: tool_call, name: check_stock, arguments: {product: {$contains: seat}, branch: station}}

  - id: two-orders
    category: parallel calls
    prompt: What is the status of my orders 3301 and 3302?
    checks:
      - {type: tool_call, name: get_order, arguments: {order: 3301}}
      - {type: tool_call, name: get_order, arguments: {order: 3302}}

  - id: no-number
    category: no call
    prompt: I want my money back for the helmet.
    checks: [{type: no_tool_call}]

  - id: advice
    category: no call
    prompt: How often should I oil a chain?
    checks: [{type: no_tool_call}]

  - id: delivery-day
    category: several steps
    prompt: On which day will order 7720 arrive?
    tool_results:
      - {name: get_order, content: {status: shipped, arrives: Thursday}}
    checks:
      - {type: tool_call, name: get_order, arguments: {order: 7720}}
      - {type: contains, value: Thursday}

  - id: refund-one-item
    category: several steps
    prompt: The lamp in order 6153 came broken. Look up its price and refund just the lamp.
    tool_results:
      - {name: get_order, content: {status: delivered, euros: {lamp: 24.5, lock: 39}}}
    checks:
      - {type: tool_call, name: get_order, arguments: {order: 6153}}
      - {type: tool_call, name: refund, arguments: {order: 6153, euros: 24.5, reason: damaged}}
